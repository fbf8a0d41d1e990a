FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /app \
    && /app/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[postgres,s3]'

FROM python:3.13-slim
# The client tools are for `aicoven backup` and `aicoven restore`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 aicoven \
    && install -d -m 0700 -o aicoven /data
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH AICOVEN_DATA_DIR=/data
USER aicoven
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["aicoven"]
CMD ["serve", "--host", "0.0.0.0"]
