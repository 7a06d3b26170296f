"""Make a model small enough to try trl_grpo.py on a CPU: python examples/tiny_chat_model.py FOLDER

It starts from random weights and imitates `reference` until its tool calls are well formed. GRPO
needs that: if no rollout of a group makes a move, all score alike and the gradient is zero.
"""

import sys

import gymnasium as gym
from datasets import Dataset
from tokenizers import ByteLevelBPETokenizer, Regex, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
from transformers.utils import get_json_schema
from trl import SFTConfig, SFTTrainer
from trl.chat_template_utils import qwen2_5_chat_template
from trl_grpo import ENV_ID, SHORT_QUEUE

from casework.llm.conversation import Conversation
from casework.llm.trl import ToolEnv, as_tool_calls

EPISODES, STEPS, VOCABULARY = 200, 400, 1500
TOOLS = [get_json_schema(ToolEnv(ENV_ID).act)]
MARKERS = ["<|im_start|>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>"]
END, PAD = "<|im_end|>", "<|pad|>"


def new_tokenizer(chats: list) -> PreTrainedTokenizerFast:
    """Tokens may span words, so the fixed instructions shrink to a few dozen."""
    pieces = ByteLevelBPETokenizer()
    in_lines = pre_tokenizers.Split(Regex(r"\n|<[^<>\s]+>"), "isolated")
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    pieces.pre_tokenizer = pre_tokenizers.Sequence([in_lines, as_bytes])

    def wrapped() -> PreTrainedTokenizerFast:
        return PreTrainedTokenizerFast(
            tokenizer_object=pieces._tokenizer,
            eos_token=END,
            pad_token=PAD,
            chat_template=qwen2_5_chat_template,
        )

    texts = wrapped().apply_chat_template(chats, tools=TOOLS, tokenize=False)
    pieces.train_from_iterator(texts, VOCABULARY, show_progress=False, special_tokens=[END, PAD])
    pieces.add_tokens(MARKERS)
    return wrapped()


def new_model(tokenizer: PreTrainedTokenizerFast) -> LlamaForCausalLM:
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
        bos_token_id=None,
    )
    return LlamaForCausalLM(config)


def make_tiny_model(folder: str) -> None:
    set_seed(0)
    env = gym.make(ENV_ID, **SHORT_QUEUE)
    episodes = (Conversation(env, seed).finish_with("reference") for seed in range(EPISODES))
    chats = [as_tool_calls(episode.messages) for episode in episodes]
    tokenizer = new_tokenizer(chats)
    rows = [{"messages": chat, "tools": TOOLS} for chat in chats]
    trainer = SFTTrainer(
        new_model(tokenizer),
        processing_class=tokenizer,
        train_dataset=Dataset.from_list(rows, on_mixed_types="use_json"),
        args=SFTConfig(
            folder,
            max_steps=STEPS,
            per_device_train_batch_size=1,  # padding would slow attention on a CPU
            learning_rate=5e-3,
            assistant_only_loss=True,
            gradient_checkpointing=False,
            logging_steps=100,
            save_strategy="no",
            use_cpu=True,
            bf16=False,
            report_to="none",
        ),
    )
    trainer.train()
    trainer.save_model()


if __name__ == "__main__":
    make_tiny_model(sys.argv[1])
