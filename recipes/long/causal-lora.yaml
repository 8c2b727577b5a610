# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/long/causal-lora.yaml --train_file train.jsonl --validation_file validation.jsonl
#
# A chat model learns your summaries through its own template.
method: causal
model: HuggingFaceTB/SmolLM2-135M-Instruct
lora: true
output_dir: runs/causal-lora
