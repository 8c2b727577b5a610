# A copy of the model on each GPU. Set their number with --num_processes.
compute_environment: LOCAL_MACHINE
num_machines: 1
distributed_type: MULTI_GPU
num_processes: 2
