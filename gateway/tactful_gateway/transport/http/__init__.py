"""HTTP/JSON, WebSockets and the playground, over the same logic as gRPC."""
