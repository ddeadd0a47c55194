"""The reader's language. The toolkit works in English, and a text is translated at the moment when it is shown.

So stored verdicts, marks and the patterns that choose advice are the same in both languages.
"""
