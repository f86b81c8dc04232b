# podlife's node, laid out like kindest/node. The context is test/stacks.
ARG NODE
FROM $NODE
COPY kindest/files /
COPY provisioner /opt/provisioner
RUN bash /usr/local/bin/lay-out
