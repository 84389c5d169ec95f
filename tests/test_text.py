from hypothesis import given
from hypothesis import strategies as st

from vidlex.text.frequency import FrequencyConfig, WordStatistics, build_vocabulary
from vidlex.text.tokens import tokenize
from vidlex.text.vocabulary import BOS, EOS, UNK, TextConfig, Vocabulary


def test_tokens():
    assert tokenize("A man’s T-shirt,  (red)... costs $3.50 - <unk>!") == [
        *("a", "man's", "t-shirt", "red", "costs", "$3.50", "unk")
    ]
    assert tokenize("एक आदमी") == ["एक", "आदमी"]


@given(st.text("aB é.,'-\n(<"))
def test_tokenizing_twice_changes_nothing(text):
    assert tokenize(" ".join(tokenize(text))) == tokenize(text)


def test_vocabulary_orders_cuts_and_round_trips(tmp_path):
    vocabulary = build_vocabulary([[list("bbaacccd")]], TextConfig(2, 3), FrequencyConfig())
    assert vocabulary.words[4:] == ["c", "a", "b"]
    assert vocabulary.encode(list("cdab")) == [BOS, 4, UNK, 5, EOS]
    vocabulary.save(tmp_path / "v.json")
    assert Vocabulary.load(tmp_path / "v.json") == vocabulary


def test_all_four_cells_of_the_ratio_rule_with_equality():
    # 4 captions, and 8 words a video. At the thresholds: 2 of 8 words, and 3 in 4 captions.
    words = WordStatistics([[list("hhuu"), list("wrxx")], [list("hwyy"), list("yyyy")]])
    labels = {word: words.by_ratio(word, gamma=0.25, delta=0.75) for word in "hur"}
    assert labels == {"h": "HFT", "u": "UMT", "r": "LFT"}
    assert words.by_ratio("w", gamma=0.25, delta=0.5) == "LFT"  # common, but typical of no video
    assert words.by_ratio("h", gamma=0.2501, delta=0.75) == "LFT"
    assert words.by_ratio("h", gamma=0.25, delta=0.7501) == "UMT"
    assert [words.by_count(word, share=0.75) for word in "hu"] == ["HFT", "LFT"]


def test_without_a_cap_only_the_longest_hundredth_is_cut():
    captions = [["word"] * length for length in range(1, 301)]
    assert Vocabulary.build(captions, TextConfig(1, None)).max_words == 298
