FROM python:3.13-slim

# The llama.cpp wheel links to the system's OpenMP runtime.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

# `code` is the Python sandbox for places where bubblewrap cannot run, as in most containers.
ARG EXTRAS=code,postgres,serve
COPY . /opt/surehand
RUN python -m pip install --no-cache-dir -c /opt/surehand/requirements.lock "/opt/surehand[$EXTRAS]"

RUN useradd --uid 10001 --create-home surehand && install -d -m 700 -o surehand -g surehand /data
USER 10001
WORKDIR /home/surehand
ENV SUREHAND_HOME=/data HF_HOME=/data/huggingface
VOLUME /data

EXPOSE 9000
HEALTHCHECK --start-period=60s --timeout=10s \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:9000/health', trust_env=False).raise_for_status()"]
ENTRYPOINT ["surehand"]
CMD ["serve", "--host", "0.0.0.0"]
