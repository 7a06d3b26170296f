"""A network that reads the board view's cases as a set: of any size, and in any order."""

import torch
from torch import Tensor, nn

from casework.engine.board import FULL, UNRELATED

MESSAGE_SIZE = 8
# Finishing and linking start unlikely, or a new policy would do little else.
RARE_ACTION_BIAS = -4.0
SMALL_OUTPUT_GAIN = 0.01


def pooled(cases: Tensor, present: Tensor) -> Tensor:
    """The mean and the maximum over the cases, which are never negative, without the padding."""
    cases = cases * present
    return torch.cat([cases.sum(dim=1) / present.sum(dim=1), cases.amax(dim=1)], dim=-1)


class Exchange(nn.Module):
    """One round in which each case hears from the cases related to it, and from all of them."""

    def __init__(self, width: int, relation_count: int) -> None:
        super().__init__()
        messages = relation_count * MESSAGE_SIZE
        self.send = nn.Linear(width, messages)
        self.from_related = nn.Linear(3 * messages, width, bias=False)
        self.from_all = nn.Linear(2 * width, width)
        self.from_itself = nn.Linear(width, width, bias=False)

    def forward(self, cases: Tensor, present: Tensor, targets: Tensor, related: Tensor) -> Tensor:
        """`targets` holds the row that each relation names, where `related` is 1."""
        sent = self.send(cases).view(*targets.shape, MESSAGE_SIZE)
        rows, related = targets.unsqueeze(-1).expand_as(sent), related.unsqueeze(-1)
        senders = torch.zeros_like(related).scatter_add(1, rows[..., :1], related)
        received = torch.zeros_like(sent).scatter_add(1, rows, sent * related)
        received = received / senders.clamp(min=1)
        # From the cases that name this one, the one that it names, and those that name that too.
        heard = [received, sent.gather(1, rows) * related, received.gather(1, rows) * related]
        news = (
            self.from_itself(cases)
            + self.from_related(torch.cat(heard, dim=-1).flatten(2))
            + self.from_all(pooled(cases, present)).unsqueeze(1)
        )
        return cases + torch.relu(news)


class SetNetwork(nn.Module):
    """Rates every action of a board, and the board itself."""

    def __init__(
        self,
        feature_count: int,
        relation_count: int,
        summary_size: int,
        move_count: int,
        has_links: bool,
        width: int,
        rounds: int,
    ) -> None:
        super().__init__()
        self.read_case = nn.Linear(feature_count, width)
        self.read_summary = nn.Linear(summary_size, width)
        self.exchanges = nn.ModuleList(Exchange(width, relation_count) for _ in range(rounds))
        self.rate_moves = output_layer(width, move_count)
        self.rate_finish = output_layer(2 * width, 1, RARE_ACTION_BIAS)
        # Each case offers a rating as a partner, and a bonus for each relation that a pair shares.
        self.rate_links = output_layer(width, 1 + relation_count) if has_links else None
        self.rate_board = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, board: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """A logit for each action, in the board's own order, and the value of the state."""
        relations = board["relations"].long()
        if self.rate_links:
            relations = torch.cat([relations, board["links"].long().unsqueeze(-1)], dim=-1)
        related, targets = (relations != UNRELATED).float(), relations.clamp(min=0)
        summary = self.read_summary(board["summary"].float()).unsqueeze(1)
        features = board["cases"].float() / FULL
        cases, present = torch.relu(self.read_case(features) + summary), features[..., :1]
        for exchange in self.exchanges:
            cases = exchange(cases, present, targets, related)
        whole, moves = pooled(cases, present), self.rate_moves(cases)
        if self.rate_links:
            moves = torch.cat([moves, link_logits(self.rate_links(cases), relations)], dim=-1)
        return torch.cat([moves.flatten(1), self.rate_finish(whole)], dim=1), self.rate_board(whole)


def link_logits(offers: Tensor, relations: Tensor) -> Tensor:
    """By case and partner."""
    logits = RARE_ACTION_BIAS + offers[:, :, None, 0] + offers[:, None, :, 0]
    for relation, bonus in zip(relations.unbind(-1), offers.unbind(-1)[1:], strict=True):
        shared = (relation[:, :, None] == relation[:, None, :]) & (relation != UNRELATED)[..., None]
        logits = logits + shared * (bonus[:, :, None] + bonus[:, None, :])
    return logits


def output_layer(inputs: int, outputs: int, bias: float = 0.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, SMALL_OUTPUT_GAIN)
    nn.init.constant_(layer.bias, bias)
    return layer
