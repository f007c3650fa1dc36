"""Runs Phoenix without its gRPC server, which cannot be kept to loopback."""

import sys

from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main


async def stay_off(self):
    pass


GrpcServer.__aenter__ = stay_off
sys.argv = ["phoenix", "serve"]
main()
