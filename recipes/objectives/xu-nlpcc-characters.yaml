# accelerate launch --config_file recipes/accelerate/gpu.yaml -m hfsum train recipes/objectives/xu-nlpcc-characters.yaml --train_file nlpcc-train.jsonl --validation_file nlpcc-validation.jsonl
#
# The adversarial model of Xu et al. 2018, on characters. Not run at full scale.
# The sizes are our choice. Get the news articles from the NLPCC summarization task.
method: text-attention
objective: adversarial
output_dir: runs/xu-nlpcc-characters
long_input: truncate
vocabulary: characters
embedding_size: 256
hidden_size: 256
per_device_train_batch_size: 64
negatives: [mmi, mismatched]
rollouts: 8
likelihood_weight: 0.5
rollout_stride: 4
