# podlife, to run in a pod: see docs/pipelines.md. BASE needs Node.js 20.19 or later, npm and tar.
ARG BASE=docker.io/library/node:22-slim

FROM $BASE AS build
WORKDIR /opt/podlife
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts && rm -r helpers suites scripts

FROM $BASE
COPY --from=build /opt/podlife /opt/podlife
USER 65532:65532
ENTRYPOINT ["node", "/opt/podlife/dist/scripts/podlife.js"]
CMD ["run", "--in-cluster"]
