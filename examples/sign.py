"""Signs a file of any size on stock gRPC: python sign.py unix:SOCKET KEY FILE > FILE.sig"""

import hashlib
import sys

import grpc
from pqsign.v1 import key_service_pb2, key_service_pb2_grpc
from pqsign.v1 import signing_service_pb2 as signing
from pqsign.v1 import signing_service_pb2_grpc as signing_grpc

address, name, path = sys.argv[1:]
with grpc.insecure_channel(address) as channel:
    keys = key_service_pb2_grpc.KeyServiceStub(channel)
    key = keys.GetKey(key_service_pb2.GetKeyRequest(name=name), timeout=30).key
    if not key.algorithm.startswith("ML-DSA-"):
        sys.exit(f"{name} is {key.algorithm}, which computes mu in another way or not at all")

    # FIPS 204's mu, for pure ML-DSA with no context.
    mu = hashlib.shake_256(hashlib.shake_256(key.public_key).digest(64) + b"\0\0")
    with open(path, "rb") as file:
        while piece := file.read(1 << 17):
            mu.update(piece)

    # mu is tied to that public key, so the request names its version.
    request = signing.SignRequest(key=name, version=key.version, mu=mu.digest(64))
    response = signing_grpc.SigningServiceStub(channel).Sign(request, timeout=30)
sys.stdout.buffer.write(response.signature)
