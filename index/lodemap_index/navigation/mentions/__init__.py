"""Account for every place where a symbol's name stands in the text. Start with `possible.py`.

The resolver explains the occurrences that it has a site for. Each other whole-word occurrence is
prose, something else for certain, or unexplained, and the unexplained are possible uses:

    class Page:
        title = ""            # the declaration
    getattr(page, "title")    # possible, in a string
    log("the title is empty") # prose

    <title>{{ page.title }}</title>    an HTML tag; then possible, in a template

Nothing here knows a framework. `sought.py` says which spellings can mean a symbol, and where.
`in_code.py` and `in_text.py` judge each occurrence, and `unindexed.py` names the files that are not
searched.
"""
