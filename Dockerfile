FROM python:3.11-slim AS build
RUN python -m venv /opt/fablewire
WORKDIR /src
COPY pyproject.toml constraints.txt README.md CHANGELOG.md CONTRIBUTING.md ./
COPY bundles bundles
COPY cli cli
COPY client client
COPY docs docs
COPY examples examples
COPY services services
COPY shared shared
# Run apart from pip, which would go on without the studio's editor if this failed.
COPY --from=node:22-slim /usr/local /opt/node
RUN PATH=$PATH:/opt/node/bin python bundles/build.py
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/fablewire/bin/pip install --constraint constraints.txt .

FROM python:3.11-slim
# The folders are made here so that a volume mounted on one belongs to the user.
RUN useradd --uid 10001 --create-home fablewire \
    && install -d -o fablewire -g fablewire /home/fablewire/.cache /home/fablewire/.fablewire
COPY --from=build /opt/fablewire /opt/fablewire
ENV PATH=/opt/fablewire/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/fablewire
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["fablewire"]
CMD ["up", "--host", "0.0.0.0"]
