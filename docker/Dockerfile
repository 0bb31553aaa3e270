# Two images, for amd64 and arm64. Build them from the repository's root:
#   lab (the default)  JupyterLab for one user; also JupyterHub's single-user image
#   hub                JupyterHub and a whole class's servers in one container

ARG GO_IMAGE=golang:1.26.8-bookworm
ARG MAMBA_IMAGE=mambaorg/micromamba:2.9.0
ARG BASE_IMAGE=debian:bookworm-20261005-slim

# Not cross-compiled: loading a compiled cell takes cgo.
FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
# Further modules for the kernel, as MODULE@VERSION, separated by spaces.
ARG WITH=""
RUN CGO_ENABLED=0 go run -trimpath ./kernel/cmd/release -image -arch "$TARGETARCH" -with "$WITH" -o /opt/prefbook

FROM ${MAMBA_IMAGE} AS jupyter
USER root
COPY kernel/jupyter/conda.txt /tmp/conda.txt
RUN micromamba create --yes --quiet --override-channels --channel conda-forge \
        --prefix /opt/jupyter --file /tmp/conda.txt 'jupyterhub-base>=5.4.6,<6'
# Exported pages need this one script of MathJax, and any platform's package has it.
RUN micromamba create --yes --quiet --override-channels --channel conda-forge --platform linux-64 --prefix /tmp/mathjax mathjax==3.2.2 \
    && install -D -m 644 -t /opt/jupyter/lib/mathjax/es5 /tmp/mathjax/lib/mathjax/es5/tex-svg-full.js
COPY --from=build /opt/prefbook /opt/prefbook
RUN /opt/prefbook/prefbook install --prefix /opt/jupyter \
    && rm -r /opt/prefbook/prefbook-kernel.kit \
    && ln -sf /opt/jupyter/share/jupyter/kernels/prefbook/prefbook-kernel /opt/prefbook/prefbook-kernel

FROM ${MAMBA_IMAGE} AS proxy
USER root
RUN micromamba create --yes --quiet --override-channels --channel conda-forge \
        --prefix /opt/proxy configurable-http-proxy==5.2.0

FROM ${BASE_IMAGE} AS runtime
# gcc links the cells that start with %compile. The fonts serve figures in scripts that the built-in one lacks.
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends gcc libc6-dev fonts-dejavu-core fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*
COPY --from=jupyter /opt/jupyter /opt/jupyter
COPY --from=jupyter /opt/prefbook /opt/prefbook
ENV PATH=/opt/prefbook:/opt/jupyter/bin:$PATH \
    LANG=C.UTF-8 \
    SHELL=/bin/bash
# Go looks for root certificates here when it downloads a data set.
RUN mkdir -p /etc/ssl/certs && ln -sf /opt/jupyter/ssl/cacert.pem /etc/ssl/certs/ca-certificates.crt

FROM runtime AS hub
COPY --from=proxy /opt/proxy /opt/proxy
ENV PATH=$PATH:/opt/proxy/bin
COPY docker/hub/*.py /etc/jupyterhub/
# The hub runs as root, to start each server as its own user. Nobody else may read its folder.
RUN install -d -m 700 /srv/hub /srv/hub/state
WORKDIR /srv/hub/state
EXPOSE 8000
CMD ["sh", "-c", "python /etc/jupyterhub/accounts.py /srv/hub/roster.txt && exec jupyterhub -f /etc/jupyterhub/jupyterhub_config.py"]

FROM runtime AS lab
# The name, number and group that JupyterHub's spawners and Kubernetes chart expect.
RUN useradd --create-home --uid 1000 --gid 100 --shell /bin/bash jovyan
USER 1000
ENV HOME=/home/jovyan
WORKDIR /home/jovyan
EXPOSE 8888
CMD ["prefbook", "lab", "--ip=0.0.0.0", "--port=8888", "--no-browser"]
