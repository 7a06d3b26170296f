"""The encoder in PyTorch, for training. Reading runs the same sums in ONNX Runtime."""

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from esc.reader.encoder import NETWORK_FILE, WIDTH, find_file
from esc.reader.model import OUTPUTS, matrices_of

LAYERS, HEADS, NORM_EPSILON = 6, 12, 1e-12  # The encoder's own.
RANK = 16  # The width of a correction's two matrices.
DROPOUT = 0.05
STARTING_BIAS = -3.0  # Most sentences are not of most kinds.


class Network(nn.Module):
    """The encoder's weights stay fixed, and corrections to them are learnt."""

    def __init__(self) -> None:
        super().__init__()
        graph = onnx.load(find_file(NETWORK_FILE)).graph
        matrices = matrices_of(graph)
        tensors = {tensor.name: tensor for tensor in graph.initializer} | matrices
        self.fixed = {
            name: torch.tensor(onnx.numpy_helper.to_array(tensor))
            for name, tensor in tensors.items()
        }
        self.learnt = {
            "head": torch.zeros(WIDTH, len(OUTPUTS)),
            "bias": torch.full([len(OUTPUTS)], STARTING_BIAS),
        }
        for name in matrices:
            rows, columns = self.fixed[name].shape
            self.fixed[name] = self.fixed[name].bfloat16()
            self.learnt[f"{name}.down"] = torch.randn(rows, RANK) / rows**0.5
            self.learnt[f"{name}.up"] = torch.zeros(RANK, columns)
        for tensor in self.learnt.values():
            tensor.requires_grad_()

    def forward(self, ids: Tensor) -> Tensor:
        """Return log-odds for rows of piece ids, which are all of one length."""
        state = (
            self.fixed["embeddings.word_embeddings.weight"][ids]
            + self.fixed["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + self.fixed["embeddings.token_type_embeddings.weight"][0]
        )
        state = functional.dropout(self._norm("embeddings", state), DROPOUT, self.training)
        with torch.autocast("cpu", torch.bfloat16):
            for layer in range(LAYERS):
                state = self._layer(f"encoder.layer.{layer}", state)
            return (state.mean(dim=1) @ self.learnt["head"]).float() + self.learnt["bias"]

    def _layer(self, name: str, state: Tensor) -> Tensor:
        query, key, value = (
            self._dense(f"{name}.attention.self.{part}", state)
            .view(*state.shape[:2], HEADS, -1)
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attention = (query @ key.mT * (HEADS / WIDTH) ** 0.5).softmax(dim=-1)
        attended = (attention @ value).transpose(1, 2).flatten(2)
        state = self._add(f"{name}.attention.output", state, attended)
        widened = functional.gelu(self._dense(f"{name}.intermediate.dense", state))
        return self._add(f"{name}.output", state, widened)

    def _add(self, name: str, state: Tensor, found: Tensor) -> Tensor:
        return self._norm(name, state + self._dense(f"{name}.dense", found))

    def _dense(self, name: str, state: Tensor) -> Tensor:
        rows = state.flatten(0, 1).bfloat16()
        fixed = torch.addmm(self.fixed[f"{name}.bias"], rows, self.fixed[name])
        total = torch.addmm(fixed, rows @ self.learnt[f"{name}.down"], self.learnt[f"{name}.up"])
        return total.view(*state.shape[:2], -1)

    def _norm(self, name: str, state: Tensor) -> Tensor:
        weight, bias = (self.fixed[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(state, [WIDTH], weight, bias, NORM_EPSILON)
