"""A real etcd, kube-apiserver and controller manager on loopback. With no node, pods stay pending."""

import contextlib
import json
import secrets
import subprocess
import time
from pathlib import Path

import trustme
from deploy.manifests import output
from support import free_port

TOOLS = ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl")
_CONTROLLERS = "serviceaccount,deployment,replicaset,job,horizontalpodautoscaling,disruption"


class Kubectl:
    def __init__(self, folder):
        self._folder = folder
        self._command = [
            "kubectl",
            f"--kubeconfig={folder / 'kubeconfig'}",
            f"--cache-dir={folder / 'cache'}",
        ]

    def __call__(self, *arguments, objects=()):
        return output(*self._command, "--namespace=tactful", *arguments, input=_as_list(objects))

    def attempt(self, *arguments, objects=()):
        command = [*self._command, "--namespace=tactful", *arguments]
        return subprocess.run(command, input=_as_list(objects), capture_output=True, text=True)

    def get(self, kind):
        return json.loads(self("get", kind, "--output=json"))["items"]

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            logs = (f"{log.name}: {log.read_text()[-2000:]}" for log in self._folder.glob("*.log"))
            assert time.monotonic() < deadline, "\n".join(logs)
            time.sleep(0.3)


def _as_list(objects):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects)})


def _write_credentials(folder, port):
    authority, token = trustme.CA(), secrets.token_hex(16)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "ca.pem"}
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))


@contextlib.contextmanager
def control_plane(folder: Path):
    with contextlib.ExitStack() as stack:

        def start(program, *flags):
            log = stack.enter_context((folder / f"{program}.log").open("w"))
            process = subprocess.Popen([program, *flags], cwd=folder, stdout=log, stderr=log)
            stack.callback(stack.enter_context(process).kill)

        port, store, peer = free_port(), *(f"http://127.0.0.1:{free_port()}" for _ in range(2))
        _write_credentials(folder, port)
        start(
            "etcd",
            *(f"--listen-client-urls={store}", f"--advertise-client-urls={store}"),
            *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
            f"--initial-cluster=default={peer}",
        )
        start(
            "kube-apiserver",
            *(f"--etcd-servers={store}", f"--secure-port={port}", "--bind-address=127.0.0.1"),
            *("--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
            *("--tls-cert-file=cert.pem", "--tls-private-key-file=key.pem", "--token-auth-file=tokens.csv"),
            *("--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem"),
            *("--service-account-issuer=test", "--service-cluster-ip-range=10.0.0.0/24"),
        )
        kubectl = Kubectl(folder)
        kubectl.wait_for(lambda: kubectl.attempt("get", "--raw=/readyz").returncode == 0)
        start(
            "kube-controller-manager",
            *("--kubeconfig=kubeconfig", "--secure-port=0", "--leader-elect=false"),
            *(f"--controllers={_CONTROLLERS}", "--horizontal-pod-autoscaler-sync-period=1s"),
        )
        yield kubectl
