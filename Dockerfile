FROM python:3.11-slim AS build
RUN python -m venv /opt/tingchao
COPY . /source
RUN /opt/tingchao/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[fulltext,kafka]"

FROM python:3.11-slim
COPY --from=build /opt/tingchao /opt/tingchao
ENV PATH=/opt/tingchao/bin:$PATH PYTHONUNBUFFERED=1
RUN useradd --create-home tingchao
USER tingchao
WORKDIR /home/tingchao
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=10)"]
CMD ["tingchao", "serve", "--host", "0.0.0.0"]
