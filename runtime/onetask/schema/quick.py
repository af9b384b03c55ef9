"""The keyword by which a schema requires more of a reply than of a file."""

REPLY_REQUIRES = "x-reply-requires"
