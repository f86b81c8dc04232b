# podlife's node, able to live on at another address, as kindest/node is.
ARG NODE
FROM $NODE
COPY follow-address follow-address.service /opt/follow-address/
RUN systemctl --quiet enable /opt/follow-address/follow-address.service
