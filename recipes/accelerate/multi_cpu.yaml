# Several processes on a CPU; on a machine with a GPU, add --use_cpu to the training flags.
# MULTI_GPU is meant: without MPI, MULTI_CPU starts a single process.
compute_environment: LOCAL_MACHINE
num_machines: 1
distributed_type: MULTI_GPU
num_processes: 2
