"""Runs rendered pods as local processes. Only places are rewritten: hosts, ports and mounted folders."""

import contextlib
import os
import re
import secrets
import subprocess
import time
from pathlib import Path

import httpx
import trustme
from deploy.manifests import named, pod_templates, selects
from support import TACTFUL, Server, free_port

from tactful_services.runtime.config import load_config

_START_SECONDS = 1200  # a first run exports the models


class LocalPods:
    """Each pod gets a loopback address of its own, and each port number stands for one free port."""

    def __init__(self, objects, folder):
        self.keys = {"users": secrets.token_hex(16), "gateway": secrets.token_hex(16)}
        self.authority = trustme.CA()
        self._objects, self._folder = objects, folder
        self._templates = pod_templates(objects)
        self._hosts = {name: f"127.0.0.{number}" for number, name in enumerate(self._templates, start=2)}
        self._services = {
            name: pod
            for name, service in named(objects, "Service").items()
            for pod, template in self._templates.items()
            if selects(service["spec"]["selector"], template)
        }
        self._ports = {}

    def address(self, service, port_name):
        """Where a Service's port leads."""
        ports = named(self._objects, "Service")[service]["spec"]["ports"]
        (target,) = (port["targetPort"] for port in ports if port["name"] == port_name)
        return self._pod_address(self._services[service], target)

    def claim(self, name):
        assert name in named(self._objects, "PersistentVolumeClaim")
        folder = load_config().cache_dir if name == "tactful-models" else self._folder / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def run(self, pod, kind="containers", **env):
        command, env = self._launch(pod, kind, env)
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=_START_SECONDS)

    @contextlib.contextmanager
    def serving(self, *pods):
        """Yields once every pod has passed its startup probe."""
        with contextlib.ExitStack() as stack:
            servers = {}
            for pod in pods:
                command, env = self._launch(pod, "containers", {})
                log = stack.enter_context((log_file := self._folder / f"{pod}.log").open("w"))
                process = stack.enter_context(subprocess.Popen(command, env=env, stdout=log, stderr=log))
                stack.callback(process.kill)
                servers[pod] = Server(process, log_file)
            deadline = time.monotonic() + _START_SECONDS
            for pod, server in servers.items():
                while not self.passes(pod, "startupProbe"):
                    assert server.process.poll() is None and time.monotonic() < deadline, server.log
                    time.sleep(0.2)
            yield servers

    def passes(self, pod, probe):
        request = self._templates[pod]["spec"]["containers"][0][probe]["httpGet"]
        url = f"http://{self._pod_address(pod, request['port'])}{request['path']}"
        try:
            return httpx.get(url, verify=False, trust_env=False).is_success  # loading the CAs is slow
        except httpx.TransportError:
            return False

    def _pod_address(self, pod, port_name):
        ports = self._templates[pod]["spec"]["containers"][0]["ports"]
        (number,) = (port["containerPort"] for port in ports if port["name"] == port_name)
        return f"{self._hosts[pod]}:{self._port(number)}"

    def _port(self, number):
        while int(number) not in self._ports:
            if (port := free_port()) not in self._ports.values():
                self._ports[int(number)] = port
        return self._ports[int(number)]

    def _launch(self, pod, kind, added):
        spec = self._templates[pod]["spec"]
        (container,) = spec[kind]
        volumes = {volume["name"]: volume for volume in spec["volumes"]}
        mounts = {item["mountPath"]: self._mount(volumes[item["name"]]) for item in container["volumeMounts"]}
        mounted = re.compile(f"(?<![^=])({'|'.join(mounts)})(?=/|$)")
        env = self._environment(container) | added

        def local(text, name=""):
            if name == "TACTFUL_HOST":
                return self._hosts[pod]
            if name.endswith("_PORT"):
                return str(self._port(text))
            if address := re.fullmatch(r"dns:///(.+):(\d+)", text):
                return f"dns:///{self._hosts[self._services[address[1]]]}:{self._port(address[2])}"
            expanded = re.sub(r"\$\((\w+)\)", lambda found: env[found[1]], text)
            return mounted.sub(lambda found: str(mounts[found[1]]), expanded)

        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TACTFUL_")}
        inherited["PATH"] = os.pathsep.join([str(Path(TACTFUL).parent), os.environ["PATH"]])
        command = [local(word) for word in container["command"] + container.get("args", [])]
        return command, inherited | {name: local(value, name) for name, value in env.items()}

    def _environment(self, container):
        env = {}
        for source in container["envFrom"]:
            env |= named(self._objects, "ConfigMap")[source["configMapRef"]["name"]]["data"]
        for item in container.get("env", []):
            if secret := item.get("valueFrom", {}).get("secretKeyRef"):
                assert secret["name"] == "tactful-keys"
            env[item["name"]] = self.keys[secret["key"]] if secret else item["value"]
        return env

    def _mount(self, volume):
        if claim := volume.get("persistentVolumeClaim"):
            return self.claim(claim["claimName"])
        files = {}
        if "configMap" in volume:
            files = named(self._objects, "ConfigMap")[volume["configMap"]["name"]]["data"]
        elif "secret" in volume:
            files = self._issue(volume["secret"]["secretName"])
        (folder := self._folder / secrets.token_hex(4)).mkdir()
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    def _issue(self, secret):
        """What cert-manager would put in the Secret, for the addresses that the names now stand for."""
        requests = (item["spec"] for item in named(self._objects, "Certificate").values())
        (names,) = (request["dnsNames"] for request in requests if request["secretName"] == secret)
        issued = self.authority.issue_cert(
            *{self._hosts[self._services[name]] for name in names if name in self._services}
        )
        pems = {
            "ca.crt": self.authority.cert_pem,
            "tls.crt": issued.cert_chain_pems[0],
            "tls.key": issued.private_key_pem,
        }
        return {name: pem.bytes().decode() for name, pem in pems.items()}
