"""HTML comes from the Jinja templates alone, which escape whatever text they are given."""

import base64
import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_TEMPLATES = Environment(
    loader=PackageLoader("vidlex.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
blocks: Any = _TEMPLATES.get_template("blocks.html").module
"""The macros of blocks.html. Each returns `Markup`, which is not escaped again."""


def joined(*parts: str) -> Markup:
    """Parts of a page, one after another. A part that is plain text is escaped."""
    return Markup().join(parts)


def document(body: str, site: str, page: str) -> str:
    """A whole page that can load nothing from elsewhere. Its heading is its title."""
    headings = [Markup(heading) for heading in re.findall(r"<h1>(.*?)</h1>", body)[:1]]
    template = _TEMPLATES.get_template("document.html")
    return template.render(titles=[*headings, site], body=Markup(body), page=page) + "\n"


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
