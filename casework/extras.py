"""Optional dependencies, and the command that installs each."""

from importlib.util import find_spec

EXTRA_MODULES = {
    "train": ("stable_baselines3", "sb3_contrib", "tqdm"),
    "bench": ("stable_baselines3", "sb3_contrib", "tqdm", "jinja2", "matplotlib"),
    "plot": ("matplotlib",),
    "ray": ("ray",),
    "tensorboard": ("tensorboard",),
    "server": ("fastapi", "uvicorn", "websockets", "cryptography", "httpx"),
    "render": ("PIL",),
    "llm": ("openai",),
    "mcp": ("mcp",),
    "verifiers": ("verifiers", "openai"),
    "datasets": ("minari", "h5py", "PIL"),
}


def require_extra(extra: str) -> None:
    if missing := [module for module in EXTRA_MODULES[extra] if find_spec(module) is None]:
        raise ModuleNotFoundError(
            f"This needs {missing[0]}. In the Casework folder, run: pip install '.[{extra}]'"
        )
