# Templates and modules of the English Wikipedia, called from pages written for this test.
language: en
real_pages: [CitationTool__templates-modules.jsonl]
pages:
  "Template:Lang-xx": "{{#invoke:Lang|lang_xx_italic|code={{{code}}}}}"
  "Template:Transl": "{{#invoke:Lang|transl}}"
cases:
  "A {{lang|es|la mar}}.": "A la mar."
  "A {{lang|ru|море}}.": "A море."
  "A {{lang|ja|海}}.": "A 海."
  "A {{lang|de-CH|See|italic=no}}.": "A See."
  "A {{lang|ar|بحر|rtl=yes}}.": "A بحر."
  "A {{lang|grc|πόντος}}.": "A πόντος."
  "A {{lang|zh-Hant|海}}.": "A 海."
  "A {{lang-xx|code=es|la mar|lit=the sea}}.": "A Spanish: la mar, lit. 'the sea'."
  "A {{lang-xx|code=ru|море|more}}.": "A Russian: море, romanized: more."
  "A {{lang-xx|code=de|Meer|links=no}}.": "A German: Meer."
  "A {{transl|ar|ALA|baḥr}}.": "A baḥr."
  "A {{#invoke:Lang|name_from_tag|pt-BR}}.": "A Portuguese."
  "A {{cite book|last=Melville|first=Herman|title=Moby-Dick|year=1851|publisher=Harper|location=New York|page=3|isbn=978-0-14-243724-7}}.": "A Melville, Herman (1851). Moby-Dick. New York: Harper. p. 3. ISBN 978-0-14-243724-7.."
  "A {{cite web|url=https://example.org|title=Tides|date=5 March 2001|access-date=2010-01-02|website=Example}}.": "A \"Tides\". Example. 5 March 2001. Retrieved 2010-01-02.."
  "A {{cite journal|author=Ana Ruiz|title=Currents|journal=Seas|volume=4|issue=2|pages=1–9|year=1999|doi=10.1000/182}}.": "A Ana Ruiz (1999). \"Currents\". Seas. 4 (2): 1–9. doi:10.1000/182.."
  "A {{harvnb|Melville|1851|p=3}}.": "A Melville 1851, p. 3."
  "A {{section link|Sea|Tides}}.": "A Sea § Tides."
  "A {{nowrap|5 km}}.": "A 5 km."
  "A {{abbr|NM|nautical mile}}.": "A NM."
  "A {{date|2001-03-05|dmy}}.": "A 5 March 2001."
  "A {{tlx|a|b}}.": "A {{a|b}}."
  "{{hatnote|See the ocean.}}\n{{infobox|label1=a|data1=b}}\nText.{{anchor|a}}": "Text."
