"""The student: a two-way LSTM over words, each given by its LaBSE vectors and its character n-grams."""

import torch
from torch import Tensor, nn

from tactful_services.toxicity.scoring import LOGIT_SCALE, OUTPUTS

_FAR_BELOW = -1e4


class Student(nn.Module):
    def __init__(self, inputs: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self._dropout = dropout
        self.project = nn.Linear(inputs, width)
        # Two one-way LSTMs and a flip keep padding behind the text in both directions.
        self.ahead = nn.LSTM(width, width // 2, batch_first=True)
        self.back = nn.LSTM(width, width // 2, batch_first=True)
        self.mix = nn.Linear(2 * width, width)
        self.text_head = nn.Linear(width, len(OUTPUTS))
        self.word_head = nn.Linear(width, 1)

    def dropout(self, states: Tensor) -> Tensor:
        """One draw for all of a text's words, which is much the cheaper."""
        if not self.training:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self._dropout)

    def logits(self, projected: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """For each text, and for each word."""
        words = self.dropout(nn.functional.gelu(projected))
        places = mask.cumsum(1) - 1
        flip = (places[:, -1:] - places).unsqueeze(-1).expand_as(words)
        behind = self.back(words.gather(1, flip))[0]
        context = [words, self.ahead(words)[0], behind.gather(1, flip[..., : self.back.hidden_size])]
        states = nn.functional.gelu(self.mix(self.dropout(torch.cat(context, dim=-1))))
        # A maximum, unlike a mean, is not diluted by the clean words around an insult.
        strongest = (states + (1 - mask).unsqueeze(-1) * _FAR_BELOW).amax(1)
        return self.text_head(strongest).float(), self.word_head(states)[..., 0].float()

    def forward(self, word_vectors: Tensor, mask: Tensor) -> Tensor:
        """Each row holds the scaled logits of OUTPUTS, then those of its words."""
        text, words = self.logits(self.project(word_vectors), mask)
        return torch.cat([text, words * mask], dim=1) / LOGIT_SCALE
