"""`torchrun`, as one of two nodes on 127.0.0.1: `python -m loopback_torchrun RANK SOCKET_FD ARGUMENTS...`

Node 0's store would listen on every interface. It shares one that the process already has at its port, so give it one.
"""

import socket
import sys

from torch.distributed import TCPStore, run

rank, descriptor, *arguments = sys.argv[1:]
listener = socket.socket(fileno=int(descriptor))
host, port = listener.getsockname()
if rank == "0":
    store = TCPStore(host, port, is_master=True, multi_tenant=True, master_listen_fd=listener.detach())
run.main(["--nnodes=2", f"--node-rank={rank}", f"--master-addr={host}", f"--master-port={port}", *arguments])
