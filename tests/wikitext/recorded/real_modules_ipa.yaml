# IPAc-en and its neighbours in 2015, called from pages written for this test.
language: en
real_pages: [bliki__Foobar.jsonl, bliki__Tom_Hanks.jsonl]
pages: {}
cases:
  "A {{IPAc-en|ˈ|s|iː}}.": "A /ˈsiː/."
  "A {{IPAc-en|ˈ|oʊ|ʃ|ən}}.": "A /ˈoʊʃən/."
  "A {{IPAc-en|US|ˈ|h|ɑr|b|ər}}.": "A US /ˈhɑrbər/."
  "A {{IPAc-en|pron|'|l|ai|t|h|au|s}}.": "A pronunciation: /ˈlaɪthaʊs/."
  "A {{IPAc-en|k|ə|ˈ|n|uː|,_|ˈ|k|æ|n|uː|audio=Canoe.ogg}}.": "A i/kəˈnuː, ˈkænuː/."
  "A {{IPAc-en|lang|t|aɪ|d}}.": "A English /taɪd/."
  "A {{quote|The sea is wide.|A sailor}}.": "A\nThe sea is wide."
  "A claim{{citation needed|date=May 2015}}{{which}} {{de icon}}.": "A claim (German)."
  "{{distinguish|See}}\n{{portal|Film}}\nText.": "Text."
  "A {{marriage|Ana|1988|1999}}.": "A Ana (m. 1988–99)."
  "A {{MONTHNAME|3}}.": "A March."
  "A {{unbulleted list|a|b}}.": "A\na\nb"
