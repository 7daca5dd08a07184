language: es
pages:
  "Módulo:M": |
    local bit, hex = require("luabit.bit"), require("luabit.hex")
    return {
      dump = function()
        local shared = { true }
        return (mw.dumpObject({ 7, "a", b = shared, c = shared, [9] = 1.5 }):gsub("%s+", " "))
      end,
      uri = function()
        local uri = mw.uri.new("//ana:clave@example.org/a"):parse("/b?c=d#e")
        return uri.user, " ", uri.password, " ", uri.relativePath
      end,
      bits = function()
        return hex.to_hex(bit.bor(240, 3)), " ", hex.to_dec("0x1F"), " ", bit.blshift(3, 2), " ", table.concat(bit.tobits(6))
      end,
    }
cases:
  "{{#timef:2001-02-03 04:05|date|es}} / {{#timef:2001-02-03 04:05|time|es}} / {{#timef:2001-02-03 04:05|both|es}} / {{#timef:2001-02-03 04:05|pretty|es}}": "3 feb 2001 / 04:05 / 04:05 3 feb 2001 / 3 febrero"
  "{{#timef:2001-02-03 04:05|date|de}} / {{#timef:2001-02-03 04:05|time|de}} / {{#timef:2001-02-03 04:05|both|de}} / {{#timef:2001-02-03 04:05|pretty|de}}": "3. Februar 2001 / 04:05 / 04:05, 3. Feb. 2001 / 3 Februar"
  "{{#timef:2001-02-03 04:05|date|fr}} / {{#timef:2001-02-03 04:05|time|fr}} / {{#timef:2001-02-03 04:05|both|fr}} / {{#timef:2001-02-03 04:05|pretty|fr}}": "3 février 2001 / 04:05 / 3 février 2001 à 04:05 / 3 février"
  "{{#timef:2001-02-03 04:05|date|ru}} / {{#timef:2001-02-03 04:05|time|ru}} / {{#timef:2001-02-03 04:05|both|ru}} / {{#timef:2001-02-03 04:05|pretty|ru}}": "3 февраля 2001 / 04:05 / 04:05, 3 февраля 2001 / 3 февраль"
  "{{#timef:2001-02-03 04:05|date|zh}} / {{#timef:2001-02-03 04:05|time|zh}} / {{#timef:2001-02-03 04:05|both|zh}} / {{#timef:2001-02-03 04:05|pretty|zh}}": "2001年2月3日 (星期六) / 04:05 / 2001年2月3日 (六) 04:05 / 2001年2月3日 (星期六)"
  "{{#timef:2001-02-03 04:05|date|ja}} / {{#timef:2001-02-03 04:05|time|ja}} / {{#timef:2001-02-03 04:05|both|ja}} / {{#timef:2001-02-03 04:05|pretty|ja}}": "2001年2月3日 (土) / 04:05 / 2001年2月3日 (土) 04:05 / 2001年2月3日 (土)"
  "{{#timef:2001-02-03 04:05|date|ko}} / {{#timef:2001-02-03 04:05|time|ko}} / {{#timef:2001-02-03 04:05|both|ko}} / {{#timef:2001-02-03 04:05|pretty|ko}}": "2001년 2월 3일 (토) / 04:05 / 2001년 2월 3일 (토) 04:05 / 2001년 2월 3일 (토)"
  "{{#timef:2001-02-03 04:05|date|fa}} / {{#timef:2001-02-03 04:05|time|fa}} / {{#timef:2001-02-03 04:05|both|fa}} / {{#timef:2001-02-03 04:05|pretty|fa}}": "۳ فوریهٔ ۲۰۰۱ / ۰۴:۰۵ / ۳ فوریهٔ ۲۰۰۱، ساعت ۰۴:۰۵ / ۳ فوریه"
  "{{#timef:2001-02-03 04:05|date|th}} / {{#timef:2001-02-03 04:05|time|th}} / {{#timef:2001-02-03 04:05|both|th}} / {{#timef:2001-02-03 04:05|pretty|th}}": "3 กุมภาพันธ์ 2544 / 04:05 / 04:05, 3 กุมภาพันธ์ 2544 / 3 กุมภาพันธ์ 2544"
  "{{#timef:2001-02-03 04:05|date|pt-br}} / {{#timef:2001-02-03 04:05|time|pt-br}} / {{#timef:2001-02-03 04:05|both|pt-br}} / {{#timef:2001-02-03 04:05|pretty|pt-br}}": "3 de fevereiro de 2001 / 04h05min / 04h05min de 3 de fevereiro de 2001 / 3 fevereiro"
  "{{#timef:2001-02-03 04:05|date|hu}} / {{#timef:2001-02-03 04:05|time|hu}} / {{#timef:2001-02-03 04:05|both|hu}} / {{#timef:2001-02-03 04:05|pretty|hu}}": "2001. február 3. / 04:05 / 2001. február 3., 04:05 / február 3"
  "{{#timef:2001-02-03 04:05|date|ast}} / {{#timef:2001-02-03 04:05|time|ast}} / {{#timef:2001-02-03 04:05|both|ast}} / {{#timef:2001-02-03 04:05|pretty|ast}}": "3 feb 2001 / 04:05 / 04:05 3 feb 2001 / 3 febreru"
  "{{#timef:2001-02-03 04:05|date|he}} / {{#timef:2001-02-03 04:05|time|he}} / {{#timef:2001-02-03 04:05|both|he}} / {{#timef:2001-02-03 04:05|pretty|he}}": "3 בפברואר 2001 / 04:05 / 04:05, 3 בפברואר 2001 / 3 פברואר"
  "{{#timef:2001-02-03 04:05|date|bn}} / {{#timef:2001-02-03 04:05|time|bn}} / {{#timef:2001-02-03 04:05|both|bn}} / {{#timef:2001-02-03 04:05|pretty|bn}}": "৩ ফেব্রুয়ারি ২০০১ / ০৪:০৫ / ০৪:০৫, ৩ ফেব্রুয়ারি ২০০১ / ৩ ফেব্রুয়ারি"
  "{{#formatdate:2001-02-03|}} / {{#formatdate:2001-02-03|dmy}} / {{#formatdate:2001-02-03|mdy}} / {{#formatdate:2001-02-03|ymd}} / {{#formatdate:2001-02-03|ISO 8601}} / {{#formatdate:2001-02-03|otro}}": "2001-02-03 / 3 febrero 2001 / febrero 3, 2001 / 2001 febrero 3 / 2001-02-03 / 2001-02-03"
  "{{#formatdate:-0043-03-15|}} / {{#formatdate:-0043-03-15|dmy}} / {{#formatdate:-0043-03-15|mdy}} / {{#formatdate:-0043-03-15|ymd}} / {{#formatdate:-0043-03-15|ISO 8601}} / {{#formatdate:-0043-03-15|otro}}": "-0043-03-15 / 15 marzo 44 BC / marzo 15, 44 BC / 44 BC marzo 15 / -0043-03-15 / -0043-03-15"
  "{{#formatdate:3 feb 2001|}} / {{#formatdate:3 feb 2001|dmy}} / {{#formatdate:3 feb 2001|mdy}} / {{#formatdate:3 feb 2001|ymd}} / {{#formatdate:3 feb 2001|ISO 8601}} / {{#formatdate:3 feb 2001|otro}}": "3 febrero 2001 / 3 febrero 2001 / febrero 3, 2001 / 2001 febrero 3 / 2001-02-03 / 3 febrero 2001"
  "{{#formatdate:Febrero 3, 2001|}} / {{#formatdate:Febrero 3, 2001|dmy}} / {{#formatdate:Febrero 3, 2001|mdy}} / {{#formatdate:Febrero 3, 2001|ymd}} / {{#formatdate:Febrero 3, 2001|ISO 8601}} / {{#formatdate:Febrero 3, 2001|otro}}": "febrero 3, 2001 / 3 febrero 2001 / febrero 3, 2001 / 2001 febrero 3 / 2001-02-03 / febrero 3, 2001"
  "{{#formatdate:2001 febrero 03|}} / {{#formatdate:2001 febrero 03|dmy}} / {{#formatdate:2001 febrero 03|mdy}} / {{#formatdate:2001 febrero 03|ymd}} / {{#formatdate:2001 febrero 03|ISO 8601}} / {{#formatdate:2001 febrero 03|otro}}": "2001 febrero 03 / 03 febrero 2001 / febrero 03, 2001 / 2001 febrero 03 / 2001-02-03 / 2001 febrero 03"
  "{{#formatdate:2001, 3 febrero|}} / {{#formatdate:2001, 3 febrero|dmy}} / {{#formatdate:2001, 3 febrero|mdy}} / {{#formatdate:2001, 3 febrero|ymd}} / {{#formatdate:2001, 3 febrero|ISO 8601}} / {{#formatdate:2001, 3 febrero|otro}}": "2001, 3 febrero / 3 febrero 2001 / febrero 3, 2001 / 2001 febrero 3 / 2001-02-03 / 2001, 3 febrero"
  "{{#formatdate:15 marzo 44 BC|}} / {{#formatdate:15 marzo 44 BC|dmy}} / {{#formatdate:15 marzo 44 BC|mdy}} / {{#formatdate:15 marzo 44 BC|ymd}} / {{#formatdate:15 marzo 44 BC|ISO 8601}} / {{#formatdate:15 marzo 44 BC|otro}}": "15 marzo 44 BC / 15 marzo 44 BC / marzo 15, 44 BC / 44 BC marzo 15 / -0043-03-15 / 15 marzo 44 BC"
  "{{#formatdate:3 febrero|}} / {{#formatdate:3 febrero|dmy}} / {{#formatdate:3 febrero|mdy}} / {{#formatdate:3 febrero|ymd}} / {{#formatdate:3 febrero|ISO 8601}} / {{#formatdate:3 febrero|otro}}": "3 febrero / 3 febrero / febrero 3 / 3 febrero / 3 febrero / 3 febrero"
  "{{#formatdate:febrero 3|}} / {{#formatdate:febrero 3|dmy}} / {{#formatdate:febrero 3|mdy}} / {{#formatdate:febrero 3|ymd}} / {{#formatdate:febrero 3|ISO 8601}} / {{#formatdate:febrero 3|otro}}": "febrero 3 / 3 febrero / febrero 3 / febrero 3 / febrero 3 / febrero 3"
  "{{#formatdate:2001-13-01|}} / {{#formatdate:2001-13-01|dmy}} / {{#formatdate:2001-13-01|mdy}} / {{#formatdate:2001-13-01|ymd}} / {{#formatdate:2001-13-01|ISO 8601}} / {{#formatdate:2001-13-01|otro}}": "2001-13-01 / 2001-13-01 / 2001-13-01 / 2001-13-01 / 2001-13-01 / 2001-13-01"
  "{{#formatdate:31 febrero 1999|}} / {{#formatdate:31 febrero 1999|dmy}} / {{#formatdate:31 febrero 1999|mdy}} / {{#formatdate:31 febrero 1999|ymd}} / {{#formatdate:31 febrero 1999|ISO 8601}} / {{#formatdate:31 febrero 1999|otro}}": "31 febrero 1999 / 31 febrero 1999 / febrero 31, 1999 / 1999 febrero 31 / 1999-02-31 / 31 febrero 1999"
  "{{#formatdate:ayer|}} / {{#formatdate:ayer|dmy}} / {{#formatdate:ayer|mdy}} / {{#formatdate:ayer|ymd}} / {{#formatdate:ayer|ISO 8601}} / {{#formatdate:ayer|otro}}": "ayer / ayer / ayer / ayer / ayer / ayer"
  "{{#dir:}} / {{#dir:ar}} / {{#dir:zh-classical}} / {{#dir:simple}} / {{#dir:sr-ec}} / {{#dir:be-x-old}} / {{#dir:ES-mx}} / {{#dir:ku-arab}} / {{#dir:xx-x-ab}}": "ltr / rtl / ltr / ltr / ltr / ltr / ltr / rtl / ltr"
  "{{#bcp47:}} / {{#bcp47:ar}} / {{#bcp47:zh-classical}} / {{#bcp47:simple}} / {{#bcp47:sr-ec}} / {{#bcp47:be-x-old}} / {{#bcp47:ES-mx}} / {{#bcp47:ku-arab}} / {{#bcp47:xx-x-ab}}": "es / ar / lzh / en-simple / sr-Cyrl / be-tarask / es-MX / ku-Arab / xx-x-ab"
  "{{#dir}} {{#bcp47}} {{#language}} {{#FORMAL:tú|usted}} {{#language:xx-yy}}": "ltr es español tú xx-YY"
  "{{#invoke:M|dump}}": "table#1 { 7, \"a\", [9] = 1.5, [\"b\"] = table#2 { true, }, [\"c\"] = table#2, }"
  "{{#invoke:M|uri}}": "ana clave /b?c=d#e"
  "{{#invoke:M|bits}}": "0xF3 31 12 011"
