FROM node:26-trixie AS build
WORKDIR /app
# The CPU build of ONNX Runtime is in its package; this skips the download of the CUDA one.
ENV ONNXRUNTIME_NODE_INSTALL=skip
COPY package.json package-lock.json tsconfig.json tsconfig.build.json ./
COPY config config
COPY processors processors
COPY src src
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:26-trixie-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json collector.yaml LICENSE ./
COPY src/console/static src/console/static
COPY deploy/container.yaml /etc/agentcol/config.yaml
RUN install -d -o node -g node /data

# The image's `node` user, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 4317 4318 8888 13133
HEALTHCHECK --interval=15s --timeout=5s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:13133').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/src/cli/main.js"]
CMD ["--config", "/etc/agentcol/config.yaml"]
