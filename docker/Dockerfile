# From the repository's root: docker build -f docker/Dockerfile -t footgauge [--build-arg DEVICE=cuda] .

# Any glibc image with Python 3.11 or later, and its venv module.
ARG BASE=docker.io/library/python:3.11-slim-bookworm
# cpu or cuda. The GPU variant's lock brings CUDA and cuDNN as wheels, so both share one base.
ARG DEVICE=cpu

FROM ${BASE} AS build
ARG DEVICE
# 1 installs from docker/wheels alone, for a build with no network.
ARG PIP_NO_INDEX=0
ENV PIP_FIND_LINKS=/src/docker/wheels PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ONLY_BINARY=:all:
WORKDIR /src
COPY docker docker
# The libraries' own test suites would add tens of megabytes.
RUN python3 -m venv /opt/build && python3 -m venv /opt/footgauge \
    && /opt/build/bin/pip install --no-compile --require-hashes -r docker/requirements/build.txt \
    && /opt/footgauge/bin/pip install --no-compile --require-hashes -r "docker/requirements/${DEVICE}.txt" \
    && find /opt/footgauge -type d -name tests -prune -exec rm -r {} +
COPY . .
# Bytecode is compiled now, because a read-only root cannot cache it at start-up.
RUN /opt/build/bin/hatchling build --target wheel \
    && /opt/footgauge/bin/pip install --no-compile --no-deps dist/footgauge-*.whl \
    && /opt/footgauge/bin/pip uninstall --yes pip setuptools \
    && python3 -m compileall -q --invalidation-mode unchecked-hash /opt/footgauge/lib

FROM ${BASE}
ARG DEVICE
COPY --from=build /opt/footgauge /opt/footgauge
ENV PATH=/opt/footgauge/bin:$PATH FOOTGAUGE_HOST=0.0.0.0 FOOTGAUGE_PORT=8000 FOOTGAUGE_DEVICE=${DEVICE} \
    ORT_DISABLE_TELEMETRY=1
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s CMD ["python3", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['FOOTGAUGE_PORT'])); c.request('GET', '/health/ready'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["footgauge"]
CMD ["serve"]
