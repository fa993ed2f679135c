# docker build -t lakeward .
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS runtime
RUN apt-get update \
    && apt-get install -y --no-install-recommends openjdk-17-jre-headless ca-certificates \
    && rm -rf /var/lib/apt/lists/*

FROM runtime AS build
RUN apt-get update && apt-get install -y --no-install-recommends openjdk-17-jdk-headless maven
COPY . /src
RUN mkdir /lakeward && tar -xzf "$(/src/bin/release /release | tail -1)" --strip-components=1 -C /lakeward && chmod -R a+rX /lakeward

FROM runtime
COPY --from=build /lakeward /opt/lakeward
# The job writes only in /tmp, so the root may be read-only, and any user may run it.
# The heap is a share of the container's limit. The rest is for classes, threads and compression buffers.
ENV PATH=/opt/lakeward/bin:$PATH \
    HOME=/tmp \
    LANG=C.UTF-8 \
    LAKEWARD_CACHE="" \
    LAKEWARD_JAVA_OPTS="-XX:MaxRAMPercentage=65"
WORKDIR /tmp
USER 10001:10001
ENTRYPOINT ["ingest"]
