"""Which columns identify a person, by their headers and by the shape of their values.

A column wrongly listed costs a feature, and one that is missed is published, so doubt means personal.
"""

import re
from collections.abc import Callable

from liftmart.guessing.tables import Column, Table, plain, words

_NAME = words(r"""
    names?
    [a-z]*(first|last|full|given|family|middle|maiden|nick|sur|fore|user|cust|customer|client|contact)name
    [fl]name (vor|nach|familien|kunden|benutzer|geburts)name noms? prenoms? nombres? apellidos? nome
    sobrenome apelido cognome (voor|achter)?naam (for|efter|etter)?na(mn|vn) imie nazwisko jmeno prijmeni
    soyadi? isim (etu|suku)?nimi имя фамилия отчество фио login initials
""")
_BARE_NAME = re.compile("^(name|nom|nombre|nome|naam)$")
_ROLE = re.compile(
    r"^(account_|card_?|policy_?)?(holder|owner|manager|contact(_person)?|spouse|next_of_kin|referred_by"
    r"|recipient|beneficiary|customer|client|first|last|agent|employer|company)$"
)
_THING = words(r"""
    products?(name)? items? plans? tariffs? packages? bundles? services? campaigns? offers? promo(tion)?s?
    brands? categor(y|ies) departments? segments? channels? cit(y|ies) towns? states? count(y|ry|ries)
    regions? districts? provinces? stores? shops? branch(es)? devices? models? events? pages? browsers? os
    apps? tiers? months? days? groups? types? status features? courses? markets? carriers? operators?
    networks? files? produits? productos? produkte? ville ciudad stadt pays pais reason queue
""")
_EMAIL = words(r"[a-z]*e_?mail[a-z]* mail courriel correo epost почта")
_NUMBERED = words(r"""
    [a-z]*phones?(no|num|number)? tel tele?fon[a-z]* tlf tfno mobile?(no|number|nummer)? cell cellulare
    celular movil handy(nummer)? rufnummer portable gsm fax msisdn whatsapp contact_(no|number) телефон imei
    imsi iccid iban bban pan cc(_?num(ber)?)? (credit|debit)?_?card(no|num|number)? kreditkarte[a-z]* carte
    tarjeta cartao bank_?(account|acct)[a-z]* konto(nummer|nr)? routing sort_code ssn sin nino?
    national_?(id|insurance)[a-z]* social_?security[a-z]* passport[a-z]* pasaporte passeport licen[cs]e
    tax_?(id|no|number|code) tin steuer_?(id|nummer) dni nie nif cpf curp rut bsn pesel personnummer
    aadhaa?r nhs codice_fiscale id_card паспорт инн
""")
_ADDRESS = words(r"""
    [a-z]*address[a-z]* addr street[a-z]* [a-z]*adresse adres indirizzo direccion domicilio endereco morada
    anschrift strasse straat rue calle rua ulica адрес ip ipv[46] password passwd twitter facebook instagram
    linkedin
""")
_HOUSE = words("house_?(no|number) hausnummer huisnummer (apartment|apt|flat)_(no|number) cvv cvc")
_BIRTH = words(r"""
    [a-z]*birth[a-z]* born dob d_o_b bday geburt[a-z]* geboren naissance nacimiento nascimento nascita
    geboorte[a-z]* urodzenia рождения
""")
_NOTES = words("notes? comments? remarks? memo message transcript bemerkung(en)? commentaires? comentarios?")
_COORDINATE = words("lat latitude lon lng longitude lat_long gps coordinates")
_UNSPACED = re.compile(
    "姓名|名前|氏名|电话|電話|手机|邮箱|メール|地址|住所|生日|生年月日|身份证|이름|성명|전화|주소"
)
_ABOUT_IT = words(r"""
    has is opt opted optin consent allowed subscribed verified valid type kind provider domain brand model
    services? plan lines count counts calls minutes mins usage data bytes mb gb charges? fees? spend revenue
    amount balance limit total avg opens? opened clicks? sent rate score status changes? preference
    frequency length os year month city state country region zip postcode postal campaigns?
""")

_IDENTIFIER = re.compile(
    r"""
    \d{3}-\d\d-\d{4}                                    # United States
    | [A-Z]{2}\ ?(\d\d\ ?){3}[A-D]                      # United Kingdom
    | \d{3}\.\d{3}\.\d{3}-\d\d                          # Brazil
    | (\d{8}|[XYZ]\d{7})-?[A-Z]                         # Spain
    | [A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]              # Italy
    | [A-Z]{2}\d\d(\ ?[A-Z\d]{4}){2,7}(\ ?[A-Z\d]{1,4}) # an IBAN
    | [\d*xX]{4}([ -]?[\d*xX]{2,4})*[*xX]{2}[ -]?\d{4}  # a masked card
    | (\d{1,3}\.){3}\d{1,3} | ([\da-f]{0,4}:){3,7}[\da-f]{1,4} | ([\dA-F]{2}:){5}[\dA-F]{2}
    """,
    re.VERBOSE,
)
_CARD = re.compile("[2-6][0-9]{12,18}")
_PHONE = re.compile(
    r"(?!\d{4}-\d\d-\d\d|\d+[.,]\d+$)(\+|0|\(|\d{1,5}[ .-])[\d ()./-]{7,18}\d( ?(x|ext\.?) ?\d+)?"
)
_STREET = re.compile(
    r"""(?ix)
    \d+[a-z]?,?\ .*\b(street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|ct|place|close
        |terrace|square|highway|apt|suite|rue|chemin|allée)\b
    | \w(stra(ss|ß)e|str\.|weg|gasse|platz|allee|straat|laan|gatan|vej)\ \d
    | \b(calle|avenida|rua|via|viale|piazza|ulica|ul\.|stra(ss|ß)e|p\.?o\.?\ box)\ .*\d
    """
)
_PROPER_NAME = re.compile(r"[^\W\d_]+([ ,.'’-]+[^\W\d_]+){1,4}\.?")
_COMMON_NAMES = words(r"""
    mrs? ms herr frau mme james john robert michael william david richard joseph thomas daniel paul mark
    peter mary patricia jennifer linda elizabeth susan sarah karen emma anna laura maria julia sophie alice
    jane hans jean marie pierre jose juan carlos ana luca marco jan mohammed ahmed ali wei priya raj smith
    johnson williams brown jones miller davis wilson taylor garcia rodriguez martinez lopez muller schmidt
    martin rossi silva santos kim lee wang chen nguyen singh patel kumar
""")
_CODED = words("id code sku upc ean gtin invoice order ref reference key no number")


def personal_columns(table: Table, customer: Column | None) -> list[Column]:
    """`customer` is the table's id. Its header, such as `Account Number`, does not make it personal."""
    return [
        column
        for column in table.columns
        if not column.is_flag
        and (_is_by_header(table, column, customer) or _is_by_values(column, column is customer))
    ]


def _is_by_header(table: Table, column: Column, customer: Column | None) -> bool:
    values = column.values
    lists_things = customer is None and bool(_THING.match(table.name.rpartition("_")[2]))
    if column.says(_BIRTH):
        return column.is_time or not values.filled or _share(column, _has_digits(5)) > 0
    if column.is_time:
        return False
    if column.says(_UNSPACED) or column.says(_HOUSE):
        return True
    if column.says(_NAME) and not column.is_number:
        return not _names_a_thing(column, lists_things)
    if column.says(_COORDINATE) and not column.says(_ABOUT_IT):
        return column.uniqueness > 0.5 and not lists_things
    is_text = not column.is_number
    if column.says(_NOTES):
        return is_text and column.uniqueness > 0.2
    if column.says(_ROLE):
        return is_text and values.distinct > 5 and _share(column, _is_proper_name) > 0.5
    if column.says(_ABOUT_IT):
        return False
    if column.says(_ADDRESS):
        return is_text
    if column.says(_EMAIL):
        return is_text and (column.uniqueness > 0.5 or not values.filled)
    return column.says(_NUMBERED) and (not values.filled or _share(column, _has_digits(6)) > 0.2)


def _names_a_thing(column: Column, lists_things: bool) -> bool:
    """The last other word decides, as in `Store Name` and `Store Manager Name`, or else the file's name."""
    others = [word for word in column.plain.split("_") if not (_NAME.match(word) or word.isdigit())]
    if others:
        return bool(_THING.match(others[-1]))
    return lists_things and column.says(_BARE_NAME)


def _is_by_values(column: Column, is_id: bool) -> bool:
    if column.is_time:
        # Only births go back so far and so evenly.
        return (
            _share(column, lambda day: day < "1985") > 0.2 and _share(column, lambda day: day < "2010") > 0.9
        )
    if column.values.has_email or _share(column, _is_card) > 0.6:
        return True
    if column.is_number:
        return False
    if _share(column, _IDENTIFIER.fullmatch) > 0.3 or _share(column, _STREET.search) > 0.2:
        return True
    if not (is_id or column.says(_CODED)) and _share(column, _is_phone) > 0.3:
        return True
    if column.says(_THING):
        return False
    is_varied = column.uniqueness > 0.6 and column.values.distinct > 30
    has_common_names = column.values.distinct > 2 and _share(column, _has_common_name) > 0.1
    return has_common_names or (is_varied and _share(column, _is_proper_name) > 0.8)


def _share(column: Column, test: Callable[[str], object]) -> float:
    sample = column.values.sample
    return sum(bool(test(value[:200])) for value in sample) / max(1, len(sample))


def _has_digits(count: int) -> Callable[[str], bool]:
    """Decimal places do not count."""
    return lambda value: sum(map(str.isdigit, re.sub(r"^(-?\d+)\.\d+$", r"\1", value))) >= count


def _is_phone(value: str) -> bool:
    return bool(_PHONE.fullmatch(value)) and _has_digits(9)(value)


def _has_common_name(value: str) -> bool:
    return bool(_COMMON_NAMES.search(plain(value)))


def _is_proper_name(value: str) -> bool:
    return bool(_PROPER_NAME.fullmatch(value)) and not value.islower()


def _is_card(value: str) -> bool:
    """By its length, its issuer's first digit and Luhn's check."""
    digits = value.replace(" ", "").replace("-", "")
    if not _CARD.fullmatch(digits):
        return False
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(number // 10 + number % 10 for number in doubled) % 10 == 0
