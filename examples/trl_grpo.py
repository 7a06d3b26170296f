"""Train a language model to review ads, with TRL's GRPO: python examples/trl_grpo.py MODEL

MODEL is any model whose chat template has tool calls, such as Qwen/Qwen2.5-1.5B-Instruct. The
sizes here suit a CPU and the model that tiny_chat_model.py makes. Raise them for a real run.
"""

import argparse
from functools import partial

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from casework.llm.trl import ToolEnv, rows

ENV_ID = "fraudarena:InvestigatorText-v0"
SHORT_QUEUE = {"task_id": "task_1", "queue_size": 2, "action_budget": 5}
GROUP_SIZE = 8


def train(model: str, steps: int, out: str) -> GRPOTrainer:
    trainer = GRPOTrainer(
        model=model,
        train_dataset=Dataset.from_list(rows(range(1000))),
        environment_factory=partial(ToolEnv, ENV_ID, **SHORT_QUEUE),
        args=GRPOConfig(
            out,
            max_steps=steps,
            num_generations=GROUP_SIZE,
            per_device_train_batch_size=GROUP_SIZE,
            max_completion_length=384,  # a whole episode: every reply and every later prompt
            learning_rate=1e-5,
            logging_steps=1,
            use_cpu=not torch.accelerator.is_available(),
            bf16=False,
            report_to="none",
        ),
    )
    trainer.train()
    return trainer


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--steps", type=int, default=5)
    parser.add_argument("--out", default="runs/grpo")
    train(**vars(parser.parse_args()))
