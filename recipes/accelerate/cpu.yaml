# One process on the CPU, using all its cores.
compute_environment: LOCAL_MACHINE
num_machines: 1
distributed_type: "NO"
num_processes: 1
use_cpu: true
