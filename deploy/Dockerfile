# From the repository's root: docker build -f deploy/Dockerfile --target cpu -t tactful-cpu:local .
# The locks hold wheels for Python 3.11 on x86-64.
ARG PYTHON_IMAGE=python:3.11-slim-bookworm

FROM ${PYTHON_IMAGE} AS venv
RUN python -m venv /venv
ENV PATH=/venv/bin:$PATH \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PIP_NO_CACHE_DIR=1

FROM venv AS wheel
RUN --mount=source=deploy/images/locks/wheel.txt,target=/lock.txt \
    pip install --require-hashes -r /lock.txt
COPY . /source
RUN pip wheel --no-deps --no-build-isolation --wheel-dir /wheel /source

FROM venv AS base
# A new Docker volume takes its owner from this folder.
RUN install -d -o 10001 -g 10001 /models
# The user has no entry in /etc/passwd, and /tmp is all that it may write.
ENV HOME=/tmp \
    USER=tactful \
    PYTHONUNBUFFERED=1 \
    TACTFUL_CACHE_DIR=/models
ENTRYPOINT ["tactful"]

FROM base AS server
ENV TACTFUL_HOST=0.0.0.0 \
    TACTFUL_METRICS_PORT=9090
HEALTHCHECK --interval=10s --start-period=2m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9090/readyz')"]
EXPOSE 8080 9090 50051

# Each target installs its lock before the wheel, so that a change to the code rebuilds one small layer.
FROM base AS export
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN --mount=source=deploy/images/locks/torch.txt,target=/lock.txt \
    pip install --no-deps --index-url "$TORCH_INDEX" -r /lock.txt
RUN --mount=source=deploy/images/locks/export.txt,target=/lock.txt \
    pip install --no-deps --require-hashes -r /lock.txt
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-deps /wheel/*.whl && pip check
# Downloads stay on the volume, so that an upgrade does not repeat them.
ENV HF_HOME=/models/hub
USER 10001:10001
CMD ["export"]

FROM server AS gateway
RUN --mount=source=deploy/images/locks/gateway.txt,target=/lock.txt \
    pip install --no-deps --require-hashes -r /lock.txt
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-deps /wheel/*.whl && pip check
USER 10001:10001
CMD ["serve", "gateway"]

# CUDA and cuDNN come as wheels. The container runtime adds the driver.
FROM server AS cuda
RUN --mount=source=deploy/images/locks/cuda.txt,target=/lock.txt \
    pip install --no-deps --require-hashes -r /lock.txt
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-deps /wheel/*.whl && pip check
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    TACTFUL_DEVICE=cuda
USER 10001:10001
CMD ["serve"]

FROM server AS cpu
RUN --mount=source=deploy/images/locks/cpu.txt,target=/lock.txt \
    pip install --no-deps --require-hashes -r /lock.txt
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-deps /wheel/*.whl && pip check
USER 10001:10001
CMD ["serve"]
