"""A pre-norm Transformer decoder layer, which reads its own words and then the video."""

from torch import Tensor, nn

from vidlex.nn.attention import Attention, KeysValues
from vidlex.nn.dropout import Dropout
from vidlex.nn.kv_cache import attend_to_words
from vidlex.nn.transformer import feed_forward


class PreNormLayer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.words = Attention(width, heads)
        self.video = Attention(width, heads)
        self.feed_forward = feed_forward(width, dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.dropout = Dropout(dropout)

    def forward(
        self,
        x: Tensor,
        past: KeysValues | Tensor,
        video: KeysValues,
        weights: list[Tensor] | None = None,
    ) -> tuple[Tensor, KeysValues]:
        """Also returns the words' keys and values. Its cross-attention is appended to `weights`."""
        recalled, words = attend_to_words(self.words, self.norms[0](x), past)
        x = x + self.dropout(recalled)
        asking = self.norms[1](x)
        if weights is not None:  # fused kernels do not give theirs
            weights.append(self.video.weights(asking, video))
        x = x + self.dropout(self.video(asking, video))
        return x + self.dropout(self.feed_forward(self.norms[2](x))), words
