"""Render a notebook as one web page: a JSON request on stdin, HTML on stdout (see page.go)."""

from __future__ import annotations

import copy
import html
import json
import re
import sys
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup
from jinja2 import pass_context
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

# JupyterLab's look, without the scripts that it would fetch.
TEMPLATE = """
{%- extends "lab/index.html.j2" -%}
{% block html_head_js %}<link rel="icon" href="data:,">{% endblock %}
{% block jupyter_widgets %}{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block footer_js %}{% endblock %}
{% block html_head_css %}<style>
main { max-width: 68em; margin: auto; }
img { max-width: 100%; }
pre.mermaid { display: block; }
.cm-editor .highlight pre, .jp-OutputArea-output pre {
  white-space: pre-wrap; word-break: normal; overflow-wrap: anywhere; tab-size: 4;
}
.jp-RenderedMarkdown .highlight { margin-bottom: 1em; overflow-wrap: anywhere; }
.jp-RenderedHTMLCommon code { overflow-wrap: anywhere; }
.mathjax_ignore td:not([style]) { white-space: nowrap; } /* the numbers of our tables */
mjx-container[display="true"] { overflow: auto hidden; padding: 2px 0; }
.jp-RenderedHTMLCommon mjx-container svg { max-width: none; }
@media (max-width: 760px) {
  body.jp-Notebook { margin: 0; padding: 4px; --jp-code-font-size: 11px; --jp-ui-font-size1: 11px; }
  main ::-webkit-scrollbar { height: 6px; } /* shows that a wide table or formula goes on */
  main ::-webkit-scrollbar-thumb { background: #bbb; }
  .jp-InputPrompt, .jp-OutputPrompt { display: none; }
  .jp-InputArea, .jp-OutputArea-child { display: block; }
  .jp-InputArea-editor, .jp-OutputArea-child .jp-OutputArea-output, .jp-RenderedHTMLCommon.jp-MarkdownOutput {
    display: block; box-sizing: border-box; margin-left: 0; padding-right: 0;
  }
}
</style>{% endblock %}
{% block data_svg scoped %}{{ super() | described(output) }}{% endblock %}
{% block data_png scoped %}{{ super() | described(output) }}{% endblock %}
{% block data_jpg scoped %}{{ super() | described(output) }}{% endblock %}
"""

# JupyterLab's settings. page.go fills the second script.
MATHJAX = r"""<script>
MathJax = {
  tex: {inlineMath: [["$", "$"], ["\\(", "\\)"]]},
  options: {enableMenu: false},
  startup: {elements: ["TYPESET"]},
};
</script><script id="MathJax-script"></script>"""
TYPESET = ".jp-RenderedMarkdown, .jp-RenderedLatex, .jp-RenderedHTML"
NOT_TYPESET = "code, pre, script, style, .mathjax_ignore"
FORMULA = re.compile(r"\$.+\$|\\[(\[]|\\begin\{", re.DOTALL)
DOLLAR = '<span class="mathjax_ignore">$</span>'
FIGURE_TEXT = re.compile(r"\[figure: (.*)\]|<plot> (.+)", re.DOTALL)


class Renderer(IPythonRenderer):
    def text(self, text: str) -> str:
        """A dollar sign that opened no formula, as an escaped one does not, stays a dollar sign."""
        return super().text(text).replace("$", DOLLAR)

    def inline_html(self, html: str) -> str:
        """To embed images nbconvert parses each tag alone, which closes it before its content."""
        return super().inline_html(html) if html.startswith("<img") else html

    def block_html(self, html: str) -> str:
        return super().block_html(html) if "<img" in html else html


def markdown2html(source: str, folder: str, attachments: Any = None) -> str:
    renderer = Renderer(
        escape=False, embed_images=True, exclude_anchor_links=True, path=folder, attachments=attachments
    )
    page: str = MarkdownWithMath(renderer=renderer).render(source)
    return page.replace("\\" + DOLLAR, DOLLAR)  # JupyterLab has people escape it twice


def described(image: str, output: Any) -> str:
    """Give an output's image its plain text as alt text."""
    text = FIGURE_TEXT.fullmatch(output.data.get("text/plain", ""))
    alt = (text[1] or text[2]) if text else "An image made by the cell above"
    return image.replace("<img ", f'<img alt="{html.escape(alt)}" ', 1)


def move_links(page: BeautifulSoup, request: dict[str, Any]) -> None:
    """Links are relative to the notebook, and the page may be elsewhere."""
    for link in page.select("a[href]"):
        address = urlsplit(str(link["href"]))
        if address.scheme or not address.path or str(link["href"]).startswith("/"):
            continue
        sibling = request["siblings"].get(unquote(address.path).removeprefix("./"))
        path = quote(sibling) if sibling else quote(request["back"]) + "/" + address.path
        link["href"] = address._replace(path=path).geturl()


def has_formulas(page: BeautifulSoup) -> bool:
    for block in map(copy.copy, page.select(TYPESET)):
        for part in block.select(NOT_TYPESET):
            part.extract()
        if FORMULA.search(block.get_text()):
            return True
    return False


def render(request: dict[str, Any]) -> str:
    notebook = nbformat.reads(request["notebook"], as_version=4)

    @pass_context
    def cell_markdown(context: Any, source: str) -> str:
        return markdown2html(source, request["dir"], context.get("cell", {}).get("attachments"))

    class Exporter(HTMLExporter):
        def default_filters(self) -> Any:
            yield from super().default_filters()
            yield from {"markdown2html": cell_markdown, "described": described}.items()

    page = BeautifulSoup(Exporter(raw_template=TEMPLATE).from_notebook_node(notebook)[0], "html.parser")
    heading = page.select_one(".jp-RenderedMarkdown h1")
    title = page.select_one("head > title")
    if title:
        title.string = (
            notebook.metadata.get("title") or (heading and heading.get_text().strip()) or request["name"]
        )
    move_links(page, request)
    if page.body and has_formulas(page):
        page.body.append(BeautifulSoup(MATHJAX.replace("TYPESET", TYPESET), "html.parser"))
    return str(page)


if __name__ == "__main__":
    sys.stdout.buffer.write(render(json.load(sys.stdin.buffer)).encode(errors="replace"))
