"""Making sure that a user's query is one statement, which only reads."""

import re

from sqlglot import Dialect, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from chalklearn.language import ChalkError
from chalklearn.language.passwords import without_password
from chalklearn.table.database.quoting import System

_OPENINGS = (TokenType.SELECT, TokenType.WITH, TokenType.VALUES, TokenType.L_PAREN)
_WRITING = (exp.DML, exp.DDL, exp.Drop, exp.Command, exp.Lock)
# Functions that act where neither a read-only transaction nor a rollback reaches.
_ACTING = re.compile(
    r"(?i)dblink\w*|lo_(export|import|unlink|put|creat\w*|from_bytea)|set_config|query_to_xml\w*"
    r"|pg_(terminate|cancel|reload|rotate|switch|promote|create|drop|stat_reset|file_)\w*"
    r"|load_extension|writefile|sys_(exec|eval)"
)
_RUN_COMMENT = re.compile(r"/\*M?!")  # MySQL runs what such a comment holds


def checked(query: str, system: System) -> str:
    """The query as it was typed, without a closing semicolon."""
    if system == "mysql" and _RUN_COMMENT.search(query):
        raise ChalkError("table.db_not_reading", word="/*!")
    dialect = Dialect.get_or_raise("postgres" if system == "postgresql" else system)
    try:
        return _checked(query, dialect)
    except ParseError as error:
        line, word = error.errors[0]["line"], error.errors[0]["highlight"]
        problem = ChalkError("table.db_bad_query", line=line, word=without_password(word or ""))
    except SqlglotError:
        problem = ChalkError("table.db_unclosed")
    except RecursionError:
        problem = ChalkError("table.db_deep_query")
    raise problem


def _checked(query: str, dialect: Dialect) -> str:
    tokens = dialect.tokenize(query)
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        query = query[: tokens.pop().start]
    if not tokens:
        raise ChalkError("table.db_empty_query")
    if any(token.token_type == TokenType.SEMICOLON for token in tokens):
        raise ChalkError("table.db_several_statements")
    if tokens[0].token_type not in _OPENINGS:
        raise ChalkError("table.db_not_a_select", word=without_password(tokens[0].text))
    if any(token.token_type == TokenType.INTO for token in tokens):
        raise ChalkError("table.db_not_reading", word="INTO")
    for statement in filter(None, dialect.parser().parse(tokens, query)):
        for node in statement.walk():
            if isinstance(node, _WRITING):
                raise ChalkError("table.db_not_reading", word=node.key.upper())
            if isinstance(node, exp.Anonymous) and _ACTING.fullmatch(node.name):
                raise ChalkError("table.db_not_reading", word=node.name)
    return query.strip()
