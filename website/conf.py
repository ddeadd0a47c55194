"""Sphinx's settings. build.py gives the language."""

from words import say

project = html_title = "GPU Lab"
extensions = ["myst_parser", "linking", "rendering", "searching"]
smartquotes = False
highlight_language = "text"
# An excerpt need not parse, a level of headings may be skipped, and no build reuses another.
suppress_warnings = ["misc.highlighting_failure", "myst.header", "config.cache"]

# The sources are Markdown as GitHub and JupyterLab read it.
myst_enable_extensions = ["dollarmath"]
myst_disable_syntax = ["myst_role", "myst_line_comment", "myst_block_break", "myst_target"]
myst_dmath_double_inline = True
myst_dmath_allow_labels = False
myst_all_links_external = True  # linking.py resolves them

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = ["stepper.js", "switch.js"]
html_additional_pages = {"search": "search.html"}
html_context = {"say": say}
html_copy_source = html_use_index = html_show_copyright = False
templates_path = ["templates"]
