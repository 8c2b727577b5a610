# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/long/tlm-gpt2.yaml --train_file train.jsonl --validation_file validation.jsonl
#
# Extract, then language model, with the sampling of Pilault et al. 2020. Not run at full scale.
method: tlm
model: openai-community/gpt2
selector: hiporank
do_sample: true
top_k: 30
temperature: 0.7
output_dir: runs/tlm-gpt2
