# Modules of the Bulgarian Wikipedia, called from pages written for this test.
language: bg
real_pages: [wikipedia-lua__modules.jsonl]
pages:
  "Шаблон:Convert": "{{#invoke:Convert|convert}}"
  "Шаблон:Lang": "{{#invoke:Lang|main}}"
  "Шаблон:Lang2": "{{#invoke:Lang|main2}}"
  "Шаблон:Age": "{{#invoke:Age|age_generic|template=age_ymd}}"
  "Шаблон:Cite": "{{#invoke:Citation/CS1|citation|CitationClass=book}}"
cases:
  "A {{convert|10|km|mi}}.": "A 10 kilometres (6,2 mi)."
  "A {{convert|123|lb|kg}}.": "A 123 pounds (56 kg)."
  "A {{convert|1,5|m|ft}}.": "A 1,5 metres (4,9 ft)."
  "A {{convert|-40|C|F}}.": "A −40 °C (−40 °F)."
  "A {{convert|100|km2|sqmi|abbr=on}}.": "A 100 km2 (39 sq mi)."
  "A {{convert|5|ft|11|in|cm}}.": "A 5 feet 11 inches (180 cm)."
  "A {{convert|10|to|20|km|mi}}.": "A 10 to 20 kilometres (6,2 to 12,4 mi)."
  "A {{convert|3|x|4|m|ft}}.": "A 3 by 4 metres (9,8 ft × 13,1 ft)."
  "A {{convert|1234567|m|km|0}}.": "A 1 234 567 metres (1 235 km)."
  "A {{convert|60|mph|km/h|lk=on}}.": "A 60 miles per hour (97 km/h)."
  "A {{convert|2|acre|ha|adj=on}}.": "A 2-acre (0,81 ha)."
  "A {{convert|1+1/2|in|mm}}.": "A 1 1⁄2 inches (38 mm)."
  "A {{convert|12|e6m3|cuft}}.": "A 12 million cubic metres (420 000 000 cu ft)."
  "A {{convert|8848|m|ft|disp=or}}.": "A 8 848 metres or 29 029 feet."
  "A {{convert|20|C|F K}}.": "A 20 °C (68 °F; 293 K)."
  "A {{convert|5|kg|lb|order=flip}}.": "A 11 pounds (5 kg)."
  "A {{convert|7|L/100km|mpgus}}.": "A 7 litres per 100 kilometres (34 mpg‑US)."
  "A {{convert|1|AU|km|sigfig=3}}.": "A 1 astronomical unit (150 000 000 km)."
  "A {{convert|15|nmi}}.": "A 15 nautical miles (28 km; 17 mi)."
  "A {{convert|6|m|ftin}}.": "A 6 metres (19 ft 8 in)."
  "A {{convert|0,001|g|oz}}.": "A 0,001 grams (3,5×10−5 oz)."
  "A {{convert|3|mi|km|disp=output only}}.": "A 4,8 km."
  "A {{convert|100|hp|kW|round=5}}.": "A 100 horsepower (75 kW)."
  "A {{convert|1e10|J|kWh}}.": "A 1×1010 joules (2,8×103 kWh)."
  "A {{lang|en|The sea}}.": null
  "A {{lang|de|Meer}}.": null
  "A {{lang|el|θάλασσα}}.": null
  "A {{lang|fr}}.": null
  "A {{lang|ru|море|на=от}}.": null
  "A {{lang|grc|πόντος}}.": null
  "A {{lang|ja|海|うみ}}.": null
  "A {{lang|ar|بحر}}.": null
  "A {{lang|la|mare}}.": null
  "A {{lang2|en|sea}}.": "A sea."
  "A {{lang2|es|mar}}.": "A mar."
  "A {{age|1990|5|17|2010|3|2}}.": "A 19 years, 9 months and 13 days."
  "A {{#invoke:String|len|море}}.": "A 4."
  "A {{#invoke:String|sub|пристанище|2|5}}.": "A рист."
  "A {{#invoke:String|replace|а-б-в|-|+}}.": "A а+б+в."
  "A {{#invoke:String|match|година 1878|%d+}}.": "A 1878."
  "A {{#invoke:Math|round|3.14159|2}}.": "A 3.14."
  "A {{#invoke:Math|max|3|9|4}}.": "A 9."
  "A {{#invoke:Math|precision_format|12345.678|1}}.": "A 12 345,7."
  "A {{#invoke:BaseConvert|convert|n=255|base=16}}.": "A FF."
  "A {{#invoke:ConvertNumeric|numeral_to_english|1234}}.": "A one thousand two hundred and thirty-four."
  "A {{#invoke:Delink|delink|[[море|морето]] и [http://example.org брега]}}.": "A морето и брега."
  "A {{#invoke:Plain text|main|''[[море]]''}}.": "A море."
  "A {{#invoke:Formatnum|main|1234567.8|bg}}.": "A ."
  "A {{cite|last=Вазов|first=Иван|title=Под игото|year=1894|pages=10-12}}.": "A Вазов, Иван (1894). Под игото. pp. 10–12.."
