"""How an object shows itself in a notebook: a title, some facts, small tables and its notices. All text is escaped."""

from collections.abc import Iterable, Mapping, Sequence

from omitype.core.notices import Notice

Rows = Sequence[Sequence[object]]
# The classes keep a notebook from reading dollar signs in users' names as mathematics.
_TEMPLATE = """
<div class="tex2jax_ignore mathjax_ignore">
<p><b>{{ title }}</b></p>
{% if facts %}<ul>{% for fact in facts %}<li>{{ fact }}</li>{% endfor %}</ul>{% endif %}
{% for rows in tables %}
<table>
<thead><tr>{% for cell in rows[0] %}<th>{{ cell }}</th>{% endfor %}</tr></thead>
<tbody>
{% for row in rows[1:] %}
<tr><td style="text-align:left">
{%- if row[0] in colours %}<span style="color:{{ colours[row[0]] }}">&#9632;</span> {% endif %}{{ row[0] }}</td>
{% for cell in row[1:] %}<td>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}
</tbody>
</table>
{% endfor %}
{% for caution in cautions %}<p><b>Caution:</b> {{ caution }}</p>{% endfor %}
{% for name, items in folded.items() %}
<details><summary>{{ name }} ({{ items | length }})</summary>
<ul>{% for item in items %}<li>{{ item }}</li>{% endfor %}</ul>
</details>
{% endfor %}
</div>
"""


def as_html(
    title: str,
    facts: Iterable[str] = (),
    tables: Iterable[Rows] = (),
    notices: Iterable[Notice] = (),
    lists: Mapping[str, Sequence[str]] | None = None,
    colours: Mapping[str, str] | None = None,
) -> str:
    """Each table starts with its header. Cautions are in view; other notices, and `lists`, are folded away.

    `colours` puts a swatch before the rows that start with one of its names.
    """
    from jinja2 import Template

    notices = list(notices)
    folded = {"Notices": [notice.message for notice in notices if notice.level != "caution"], **(lists or {})}
    return Template(_TEMPLATE, autoescape=True, trim_blocks=True).render(
        title=title,
        facts=[fact for fact in facts if fact],
        tables=[rows for rows in tables if len(rows) > 1],
        cautions=[notice.message for notice in notices if notice.level == "caution"],
        folded={name: items for name, items in folded.items() if items},
        colours=colours or {},
    )
