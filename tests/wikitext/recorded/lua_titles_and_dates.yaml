# More of the `mw` library: other wikis' titles, numbers, dates, durations and messages.
language: es
pages:
  "Módulo:Prueba": |-
    local function show(...)
      local texts = {}
      for i = 1, select('#', ...) do texts[i] = tostring((select(i, ...))) end
      return mw.text.nowiki(table.concat(texts, ' ; '))
    end
    local p, es = {}, mw.getContentLanguage()
    function p.f0(frame) return show(mw.title.new('en:Foo bar').interwiki, mw.title.new('en:foo bar').text, mw.title.new('en:foo bar').prefixedText, mw.title.new('wikt:casa').isExternal, mw.title.new('wikt:casa').exists) end
    function p.f1(frame) return show(mw.title.new(':fr:Modèle:a#b').fullText, mw.title.new('FR:a').namespace, mw.title.new('es:casa').prefixedText, mw.title.new('es:casa').interwiki, mw.title.new('s:en:A').text) end
    function p.f2(frame) return show(mw.title.makeTitle(0, 'a', '', 'de').prefixedText, mw.title.new('de:A') == mw.title.new('A'), mw.title.new('de:A').isLocal, mw.title.new('Wikipedia:A').interwiki) end
    function p.f3(frame) return show(es:formatDuration(90061), es:formatDuration(0), mw.language.new('en'):formatDuration(4e7, { 'years', 'weeks' })) end
    function p.f4(frame) return show(es:formatDuration(4e9), es:formatDuration(5, { 'days' }), es:getDurationIntervals(90061, { 'hours' }).hours) end
    function p.f5(frame) return show(es:formatNum(1234), es:formatNum(0.00001), es:formatNum(1e15), es:formatNum(-0.5), es:formatNum(12345.678, { noCommafy = true })) end
    function p.f6(frame) return show(es:formatDate('F', '2000-2-1'), es:formatDate('Y-m-d', '2001-01-31 +1 month'), es:formatDate('xrY', '1998-01-01'), es:formatDate('d M', '@86400')) end
    function p.f7(frame) return show(es:formatDate('Y-m-d', '1810-00-00'), es:formatDate('Y', '0711-07-19'), es:formatDate('z W N t L', '2004-02-29'), es:formatDate('Y-m-d', '15-3-1999')) end
    function p.f8(frame) return show(os.date('*t', 0).wday, os.date('%B', 0), os.time({ year = '1900', month = '1', day = '1' }), os.difftime(5, 2), os.time({ year = -44, month = 3, day = 15 })) end
    function p.f9(frame) return show(os.time({ year = 0, month = 1, day = 1 }), os.time({ year = 12000, month = 1, day = 1 }), os.date('%Y', -1e10)) end
    function p.f10(frame) return show(mw.ustring.gsub('xvi', '^%l', mw.ustring.upper), mw.ustring.format('%5s|%d', 'ñ', 3), mw.ustring.rep('ñ', 2), mw.ustring.upper('ß'), mw.ustring.find('a', '')) end
    function p.f11(frame) return show(mw.ustring.match('20 km²', '^([%d.,]+)%s*(.-)$'), mw.ustring.gsub('a-b]c^d%e', '[%p]', ''), mw.ustring.gsub('a-b]c^d%e', '[^ñ%-%]]', '.')) end
    function p.f12(frame) return show(mw.ustring.sub(1234, 2), mw.ustring.len(12), string.len(12), string.sub(1234, 2, 3), string.find(1234, 3), string.match(12.5, '%.(%d)'), string.gsub(10, 0, 1)) end
    function p.f13(frame) return show(mw.message.new('january'):plain(), mw.message.new('comma-separator'):plain(), mw.message.new('parentheses', 'a'):plain(), mw.message.new('monday'):plain(), mw.message.new('may_long'):inLanguage('en'):plain()) end
    function p.f14(frame) return show(frame:preprocess('{{int:january}} {{int:feb}} {{int:march-gen}} {{int:and}}'), frame:callParserFunction('formatnum', '1234567.8'), frame:callParserFunction('formatnum:1234567', 'NOSEP'), frame:callParserFunction({ name = '#expr', args = { '1/3 round 2' } })) end
    function p.f15(frame) return show((function() frame.args.x = 1 local n = 0 for _ in pairs(frame.args) do n = n + 1 end return n end)(), frame.args.x) end
    function p.f16(frame) return show((function() frame.args[1] = 'otro' for _, v in ipairs(frame.args) do return v end end)(), (function() for k, v in pairs(frame.args) do if k == 1 then return v end end end)()) end
    function p.f17(frame) return show((function() frame.args.n = nil return frame.args.n end)(), (function() table.insert(frame.args, 'z') return frame.args[1] end)()) end
    return p
  "Plantilla:Prueba": "{{#invoke:Prueba|{{{f}}}| uno |n=dos}}"
cases:
  "A {{Prueba|f=f0}}": "A en ; foo bar ; en:foo bar ; true ; false"
  "A {{Prueba|f=f1}}": "A fr:Modèle:a#b ; 0 ; Casa ; ; en:A"
  "A {{Prueba|f=f2}}": "A de:a ; false ; true ;"
  "A {{Prueba|f=f3}}": "A 1 día, 1 hora, 1 minuto y 1 segundo ; 0 segundos ; 1 year"
  "A {{Prueba|f=f4}}": "A 1 siglo, 2 décadas, 6 años, 275 días, 17 horas, 47 minutos y 28 segundos ; 0 días ; 25"
  "A {{Prueba|f=f5}}": "A 1234 ; 1,0E−5 ; 1 000 000 000 000 000 ; −0,5 ; 12345.678"
  "A {{Prueba|f=f6}}": "A febrero ; 2001-03-03 ; MCMXCVIII ; 02 ene"
  "A {{Prueba|f=f7}}": "A 1809-11-30 ; 0711 ; 59 09 7 29 1 ; 1999-03-15"
  "A {{Prueba|f=f8}}": "A 5 ; January ; -2208945600 ; 3 ; -63549316800"
  "A {{Prueba|f=f9}}": "A -62167176000 ; 316516248000 ; 1653"
  "A {{Prueba|f=f10}}": "A Xvi ; ñ|3 ; ññ ; SS ; 1 ; 0"
  "A {{Prueba|f=f11}}": "A 20 ; abc^de ; .-.]..... ; 7"
  "A {{Prueba|f=f12}}": "A 234 ; 2 ; 2 ; 23 ; 3 ; 5 ; 11 ; 1"
  "A {{Prueba|f=f13}}": "A enero ; , ; (a) ; lunes ; May"
  "A {{Prueba|f=f14}}": "A enero feb marzo y ; 1 234 567,8 ; 1234567 ; 0.33"
  "A {{Prueba|f=f15}}": "A 2 ; 1"
  "A {{Prueba|f=f16}}": "A uno ; uno"
  "A {{Prueba|f=f17}}": "A dos ; z"
  "A {{formatnum:1234}} {{formatnum:12345,6}} {{formatnum:1 234}} {{formatnum:-1234567.891}} {{formatnum:1.234,5|R}} {{FORMATONÚMERO:12345}}": "A 1234 12 345,6 1 234 −1 234 567,891 1.234.5 12 345"
  "A {{#time:Y-m-d|1999-5-3 -1 day}} {{#time:U|1850-1-1}} {{#time:j|last day of February 2000}} {{#time:Y-m-d|first day of next month 2000-1-31}} {{#time:Y|12/31/1999}}": "A 1999-05-02 -3786825600 29 2000-02-01 1999"
  "A <blockquote class=\"flexquote\"><div class=\"flexquote-main\"><div class=\"flexquote-texto\">Breve cita.</div><div class=\"flexquote-autor\">Autor</div></div></blockquote>": "A\nBreve cita.\nAutor"
