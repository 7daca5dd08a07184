# The `mw` library. Each function of Módulo:Prueba shows some values.
language: es
pages:
  "Módulo:Prueba": |-
    local function show(...)
      local texts = {}
      for i = 1, select('#', ...) do texts[i] = tostring((select(i, ...))) end
      return mw.text.nowiki(table.concat(texts, ' ; '))
    end
    local p = {}
    function p.f0(frame) return show(#'año', mw.ustring.len('año'), mw.ustring.sub('añoño', 2, -2), mw.ustring.upper('ñu'), mw.ustring.lower('ÑU')) end
    function p.f1(frame) return show(mw.ustring.find('el ñandú corre', 'ú (%a+)')) end
    function p.f2(frame) return show(mw.ustring.find('ñañaña', 'ña', 2, true)) end
    function p.f3(frame) return show(mw.ustring.find('ñañaña', 'a', -2)) end
    function p.f4(frame) return show(mw.ustring.match('«año» 1999', '^(%p)(%w+)()%p%s+(%d+)$')) end
    function p.f5(frame) return show(mw.ustring.gsub('árbol único', '%f[%a]%l', mw.ustring.upper)) end
    function p.f6(frame) return show(mw.ustring.gsub('añó', '', '-')) end
    function p.f7(frame) return show(mw.ustring.gsub('añó', '[ñ-ó]', '(%0)', 1)) end
    function p.f8(frame) return show(mw.ustring.gsub('a «b «c»» d', '%b«»', 'X')) end
    function p.f9(frame) return show(mw.ustring.gsub('ññ áé éé', '(%a)%1', '%1')) end
    function p.f10(frame) return show(mw.ustring.gsub('mar y río', '(%S+)', { mar = 'sol', ['río'] = 'lago' })) end
    function p.f11(frame) return show(mw.ustring.match('a+b', '%p'), mw.ustring.match('a\194\160b', 'a%sb') ~= nil, mw.ustring.match('ñ', '[^ñ]')) end
    function p.f12(frame) return show(mw.ustring.codepoint('añ€', 1, 3)) end
    function p.f13(frame) return show(mw.ustring.char(241, 8364), mw.ustring.byteoffset('añb', 3), #mw.ustring.toNFD('ñ'), mw.ustring.len('\255')) end
    function p.f14(frame) return show(table.concat(mw.text.split('á, é,í', ',%s*'), '/'), table.concat(mw.text.split('áé', ''), '/'), #mw.text.split('', ','), table.concat(mw.text.split('a.b.', '.', true), '/')) end
    function p.f15(frame) return show(mw.text.trim('  a b \n'), mw.text.trim('ñañ', 'ñ'), mw.text.listToText({ 'a', 'b', 'c' }), mw.text.listToText({ 1, 2 }, ';', ' o ')) end
    function p.f16(frame) return show(mw.text.truncate('abcdefgh', 3), mw.text.truncate('abcdefgh', -3, '…'), mw.text.truncate('abcd', 3)) end
    function p.f17(frame) return show(mw.text.encode('<a&b>'), mw.text.decode('&lt;&#241;&eacute;'), mw.text.decode('&eacute;', true), mw.text.nowiki("[[a]] ''b''")) end
    function p.f18(frame) return show(mw.text.tag('b', { id = 'c' }, 'd'), mw.text.jsonEncode({ 1, 'a', { b = true } }), mw.text.jsonDecode('{"a":[1,2]}').a[2]) end
    function p.f19(frame) return show(mw.html.create('div'):addClass('a'):addClass('b'):css('color', 'red'):attr('id', 'x'):tag('i'):wikitext('t', 1):done():tag('br'):allDone()) end
    function p.f20(frame) return show(mw.getContentLanguage():formatNum(1234567.5), mw.language.new('en'):formatNum(-1234), mw.language.new('hi'):formatNum(1234567), mw.language.new('es'):parseFormattedNumber('1234,5')) end
    function p.f21(frame) return show(mw.getContentLanguage():formatDate('j F Y', '2001-09-02'), mw.language.new('es'):ucfirst('ñu'), mw.language.new('ru'):plural(22, 'a', 'b', 'c'), mw.language.new('ar'):getDir()) end
    function p.f22(frame) return show(mw.language.fetchLanguageName('fr'), mw.language.isKnownLanguageTag('zzz'), table.concat(mw.language.getFallbacksFor('gl'), ' ')) end
    function p.f23(frame) return show(mw.title.getCurrentTitle().namespace, mw.title.getCurrentTitle().text:sub(1, 4), mw.title.new('plantilla:eco/a_b#c').fullText, mw.title.new('a[b')) end
    function p.f24(frame) return show(mw.title.new('Eco', 10).exists, mw.title.new('Nada').exists, mw.title.makeTitle('Template', 'A/b/c').baseText, mw.title.new('Template:Eco'):getContent(), mw.title.new('A') == mw.title.new('a')) end
    function p.f25(frame) return show(mw.site.namespaces[10].name, mw.site.namespaces.Template.id, mw.site.namespaces[6].canonicalName, mw.site.namespaces[11].subject.id, mw.site.siteName) end
    function p.f26(frame) return show(mw.uri.encode('a b/ñ'), mw.uri.encode('a b', 'PATH'), mw.uri.decode('a+%C3%B1'), mw.uri.new('https://example.org:80/a?b=c#d').host, mw.uri.anchorEncode('a [[b]]')) end
    function p.f27(frame) return show(mw.message.newRawMessage('$1 y $2', 'a', 2):plain(), mw.hash.hashValue('md5', 'a')) end
    function p.f28(frame) return show(os.date('!%Y-%m-%d', 86400), os.time({ year = 2000, month = 14, day = 1, hour = 0 }), tostring({}), require('bit32').bxor(5, 3), 1 / 3, 2 ^ 53) end
    function p.f29(frame) return show(frame:preprocess('{{Eco|{{{1}}}}}'), frame:expandTemplate({ title = 'Eco', args = { 'a|b' } }), frame:callParserFunction('#if', '', 'a', 'b'), frame:callParserFunction({ name = 'formatnum', args = 45000 }), frame:callParserFunction('#tag:b', { 'x' })) end
    function p.f30(frame) return show(frame.args[1], frame.args['1'], frame.args.n, #frame.args, frame:getTitle(), frame:getParent().args[1], frame:getParent():getTitle(), frame:getParent():getParent()) end
    function p.f31(frame) return show(frame:newChild({ args = { 'x' } }).args[1], frame:getArgument('n'):expand(), mw.getCurrentFrame().args.n) end
    function p.f32(frame) return show(mw.loadData('Módulo:Datos').list[2], #mw.loadData('Módulo:Datos').list, (pcall(function() mw.loadData('Módulo:Datos').x = 1 end)), (pcall(require, 'Módulo:Nada'))) end
    function p.f33(frame) return show((pcall(require('libraryUtil').checkType, 'f', 1, 1, 'string')), select(2, xpcall(function() error({}) end, type)), io, loadstring, getmetatable('')) end
    return p
  "Módulo:Datos": "return { list = { 'a', 'b' } }"
  "Plantilla:Eco": "({{{1}}})"
  "Plantilla:Prueba": "{{#invoke:Prueba|{{{f}}}| uno |n= {{Eco|dos}} }}"
  "Módulo:Siglo": "return { main = function(frame) return 'siglo ' .. frame:getParent().args[1] end }"
  "Plantilla:Siglo": "{{#invocar:siglo|main}}"
cases:
  "Vivió en el {{siglo|XVI}}.": "Vivió en el siglo XVI."
  "A {{Prueba|padre|f=f0}}": "A 4 ; 3 ; ñoñ ; ÑU ; ñu"
  "A {{Prueba|padre|f=f1}}": "A 8 ; 14 ; corre"
  "A {{Prueba|padre|f=f2}}": "A 3 ; 4"
  "A {{Prueba|padre|f=f3}}": "A 6 ; 6"
  "A {{Prueba|padre|f=f4}}": "A « ; año ; 5 ; 1999"
  "A {{Prueba|padre|f=f5}}": "A Árbol Único ; 2"
  "A {{Prueba|padre|f=f6}}": "A -a-ñ-ó- ; 4"
  "A {{Prueba|padre|f=f7}}": "A a(ñ)ó ; 1"
  "A {{Prueba|padre|f=f8}}": "A a X d ; 1"
  "A {{Prueba|padre|f=f9}}": "A ñ áé é ; 2"
  "A {{Prueba|padre|f=f10}}": "A sol y lago ; 3"
  "A {{Prueba|padre|f=f11}}": "A nil ; true ; nil"
  "A {{Prueba|padre|f=f12}}": "A 97 ; 241 ; 8364"
  "A {{Prueba|padre|f=f13}}": "A ñ€ ; 4 ; 3 ; nil"
  "A {{Prueba|padre|f=f14}}": "A á/é/í ; á/é ; 1 ; a/b/"
  "A {{Prueba|padre|f=f15}}": "A a b ; a ; a, b y c ; 1 o 2"
  "A {{Prueba|padre|f=f16}}": "A abc… ; …fgh ; abcd"
  "A {{Prueba|padre|f=f17}}": "A &lt;a&amp;b&gt; ; <ñ&eacute; ; é ; &#91;&#91;a&#93;&#93; &#39;&#39;b&#39;&#39;"
  "A {{Prueba|padre|f=f18}}": "A <b id=\"c\">d</b> ; [1,\"a\",{\"b\":true}] ; 2"
  "A {{Prueba|padre|f=f19}}": "A <div class=\"a b\" id=\"x\" style=\"color:red\"><i>t1</i><br /></div>"
  "A {{Prueba|padre|f=f20}}": "A 1 234 567,5 ; −1,234 ; १२,३४,५६७ ; 1234.5"
  "A {{Prueba|padre|f=f21}}": "A 2 septiembre 2001 ; Ñu ; b ; rtl"
  "A {{Prueba|padre|f=f22}}": "A français ; false ; pt en"
  "A {{Prueba|padre|f=f23}}": "A 0 ; Case ; Plantilla:Eco/a b#c ; nil"
  "A {{Prueba|padre|f=f24}}": "A true ; false ; A/b ; ({{{1}}}) ; true"
  "A {{Prueba|padre|f=f25}}": "A Plantilla ; 10 ; File ; 10 ; Wikipedia"
  "A {{Prueba|padre|f=f26}}": "A a+b%2F%C3%B1 ; a%20b ; a ñ ; example.org ; a_b"
  "A {{Prueba|padre|f=f27}}": "A a y 2 ; 0cc175b9c0f1b6a831c399e269772661"
  "A {{Prueba|padre|f=f28}}": "A 1970-01-02 ; 980985600 ; table ; 6 ; 0.33333333333333 ; 9.007199254741e+15"
  "A {{Prueba|padre|f=f29}}": "A ( uno ) ; (a|b) ; b ; 45 000 ; <b>x</b>"
  "A {{Prueba|padre|f=f30}}": "A uno ; uno ; (dos) ; 0 ; Módulo:Prueba ; padre ; Plantilla:Prueba ; nil"
  "A {{Prueba|padre|f=f31}}": "A x ; (dos) ; (dos)"
  "A {{Prueba|padre|f=f32}}": "A b ; 0 ; false ; false"
  "A {{Prueba|padre|f=f33}}": "A false ; table ; nil ; nil ; nil"
