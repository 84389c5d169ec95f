import pandas as pd

from vidlex.report.blocks import as_csv, as_latex


def test_exported_text_is_never_a_formula():
    table = pd.DataFrame({"text": ["=1+1", "@a", "-x", "+1.5"], "number": [-1, 0, 1, 2]})
    assert as_csv(table).split() == ["text,number", "'=1+1,-1", "'@a,0", "'-x,1", "+1.5,2"]


def test_exported_text_is_never_a_latex_command():
    table = pd.DataFrame({"R_1 (%)": [r"\input{a} & b"], "CIDEr": [1 / 3]})
    lines = as_latex(table).splitlines()
    assert r"R\_1 (\%) & CIDEr \\" in lines
    assert r"\textbackslash input\{a\} \& b & 0.3 \\" in lines
