# One GPU. hfsum chooses bf16 where the card is built for it.
compute_environment: LOCAL_MACHINE
num_machines: 1
distributed_type: "NO"
num_processes: 1
