<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.mediawiki.org/xml/export-0.11/ http://www.mediawiki.org/xml/export-0.11.xsd" version="0.11" xml:lang="es">
  <siteinfo>
    <sitename>Muestra</sitename>
    <dbname>muestrawiki</dbname>
    <base>https://muestra.example/wiki/Portada</base>
    <generator>MediaWiki 1.43.0</generator>
    <case>first-letter</case>
    <namespaces>
      <namespace key="-2" case="first-letter">Medio</namespace>
      <namespace key="-1" case="first-letter">Especial</namespace>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Discusión</namespace>
      <namespace key="2" case="first-letter">Usuario</namespace>
      <namespace key="3" case="first-letter">Usuario discusión</namespace>
      <namespace key="4" case="first-letter">Muestra</namespace>
      <namespace key="5" case="first-letter">Muestra discusión</namespace>
      <namespace key="6" case="first-letter">Archivo</namespace>
      <namespace key="7" case="first-letter">Archivo discusión</namespace>
      <namespace key="8" case="first-letter">MediaWiki</namespace>
      <namespace key="9" case="first-letter">MediaWiki discusión</namespace>
      <namespace key="10" case="first-letter">Plantilla</namespace>
      <namespace key="11" case="first-letter">Plantilla discusión</namespace>
      <namespace key="12" case="first-letter">Ayuda</namespace>
      <namespace key="13" case="first-letter">Ayuda discusión</namespace>
      <namespace key="14" case="first-letter">Categoría</namespace>
      <namespace key="15" case="first-letter">Categoría discusión</namespace>
      <namespace key="100" case="first-letter">Portal</namespace>
      <namespace key="101" case="first-letter">Portal discusión</namespace>
      <namespace key="102" case="first-letter">Wikiproyecto</namespace>
      <namespace key="103" case="first-letter">Wikiproyecto discusión</namespace>
      <namespace key="104" case="first-letter">Anexo</namespace>
      <namespace key="105" case="first-letter">Anexo discusión</namespace>
      <namespace key="828" case="first-letter">Módulo</namespace>
      <namespace key="829" case="first-letter">Módulo discusión</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Cordillera de los Andes</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2027-01-01T12:01:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>101</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1671" sha1="mxe5l01bf7b1n67q619jagv06ua4zlm" xml:space="preserve">{{Otros usos|Andes (desambiguación)}}
{{Ficha
| nombre = Cordillera de los Andes
| tipo = Cadena montañosa
| lugar = [[América del Sur]]
| tamaño = Más de {{unidad|7000|km}}
}}
La '''cordillera de los Andes''' acompaña al [[océano Pacífico]] a lo largo de más de {{unidad|7000|km}}, desde las cercanías del Caribe hasta Tierra del Fuego. Quien quisiera recorrerla entera tendría que pisar siete países: Venezuela, [[Colombia]], Ecuador, [[Perú]], Bolivia, [[Chile]] y [[Argentina]]. En este último se alza el [[Aconcagua]], que con unos {{formatnum:6960}} metros no tiene rival fuera de Asia.&lt;ref name=&quot;atlas&quot;&gt;{{cita libro |título=Atlas de la Muestra |año=2020 |página=14}}&lt;/ref&gt;

== Origen ==
[[Archivo:Andes desde el aire.jpg|miniatura|Cumbres nevadas entre [[Mendoza (Argentina)|Mendoza]] y [[Santiago de Chile|Santiago]].]]
Las montañas siguen creciendo. Frente a la costa, la [[placa de Nazca]] se hunde bajo el continente a razón de unos centímetros al año, y ese empuje arruga la corteza, alimenta los [[volcán|volcanes]] y provoca terremotos frecuentes.&lt;ref name=&quot;atlas&quot; /&gt;

== Vivir en altura ==
En los Andes tropicales, el clima depende menos del mes que de la altitud. Una misma familia puede cultivar maíz en el fondo del valle, sembrar [[papa]]s en la ladera y llevar sus llamas a pastar donde ya no crece ningún árbol. Las terrazas de piedra, muchas de ellas anteriores a los incas, sujetan la tierra y reparten el agua del deshielo. Por eso el retroceso de los glaciares preocupa tanto en el campo como en las ciudades.

== Referencias ==
{{listaref}}

[[Categoría:Cordilleras|Andes]]
[[Categoría:Geografía de América del Sur]]</text>
      <sha1>mxe5l01bf7b1n67q619jagv06ua4zlm</sha1>
    </revision>
  </page>
  <page>
    <title>Andes</title>
    <ns>0</ns>
    <id>2</id>
    <redirect title="Cordillera de los Andes" />
    <revision>
      <id>102</id>
      <timestamp>2027-01-01T12:02:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>102</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="41" sha1="siql09bd4ojz3xib86u9ji5qu1necmm" xml:space="preserve">#REDIRECCIÓN [[Cordillera de los Andes]]</text>
      <sha1>siql09bd4ojz3xib86u9ji5qu1necmm</sha1>
    </revision>
  </page>
  <page>
    <title>Río Ebro</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2027-01-01T12:03:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>103</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1399" sha1="r865r6o0wo1fyscagj55mdcg3p9dwgn" xml:space="preserve">{{Ficha
| nombre = Ebro
| tipo = Río
| lugar = [[España]]
| tamaño = Unos {{unidad|930|km}}
}}
El '''Ebro''' (en latín, {{lang|la|Hiberus}}) lleva al [[mar Mediterráneo|Mediterráneo]] aguas que empiezan su viaje en [[Cantabria]], a pocas decenas de kilómetros del mar opuesto. Entre un extremo y otro recorre unos {{unidad|930|km}} y pasa por Miranda de Ebro, Logroño, Tudela, [[Zaragoza]] y Tortosa.

== Caudal ==
Buena parte del valle es seca y ventosa, de modo que el río vive de lo que llueve y nieva lejos de sus orillas. Los afluentes más generosos bajan de los [[Pirineos]]:
* el Aragón, que se le une en Navarra;
* el Gállego, que desemboca junto a Zaragoza;
* el Segre, que llega crecido con las aguas del Cinca.

Las riadas suelen presentarse entre el invierno y la primavera. En agosto, en cambio, asoman bancos de grava en mitad del cauce.&lt;!-- Falta un párrafo sobre los canales de riego. --&gt;

== El delta ==
Al final del camino, el barro acumulado durante siglos forma una llanura de arrozales y lagunas donde crían los [[flamenco (ave)|flamencos]]. Desde que los grandes embalses del {{siglo|XX}} retienen los sedimentos, cada temporal se lleva una arena que el río ya no repone.&lt;ref&gt;{{cita web |url=https://muestra.example/delta |título=Una costa que se mueve |fechaacceso=3 de mayo de 2024}}&lt;/ref&gt;

== Referencias ==
{{listaref}}

[[Categoría:Ríos de España|Ebro]]</text>
      <sha1>r865r6o0wo1fyscagj55mdcg3p9dwgn</sha1>
    </revision>
  </page>
  <page>
    <title>Península de Yucatán</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2027-01-01T12:04:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>104</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1220" sha1="q79sr47v1s03tgbr2g8totd6l3ue0sg" xml:space="preserve">La '''península de Yucatán''' ({{Pronunciación regional|Yucatán}}) es una gran losa de roca caliza tendida entre el golfo de México y el [[mar Caribe]]. La comparten [[México]], Belice y Guatemala. En su mitad norte el viajero echa de menos dos cosas: las montañas y los ríos.

== El agua escondida ==
La lluvia no corre por la superficie, porque el suelo se la bebe enseguida. Bajo tierra va disolviendo la piedra y abre galerías larguísimas; cuando el techo de una de ellas se desploma, queda a la vista un pozo natural llamado [[cenote]]. Muchas ciudades [[cultura maya|mayas]] crecieron junto a uno, y las que no tenían esa suerte excavaron cisternas para aguantar la estación seca.

Cerca de Mérida, los cenotes dibujan sobre el mapa un arco sorprendentemente regular. Señalan el borde de un cráter enterrado, el de [[Chicxulub]], abierto por un asteroide hace unos 66&amp;nbsp;millones de años.

== Lengua y costumbres ==
El maya se oye todavía en mercados, milpas y emisoras de radio, y ha dejado su huella en la entonación del español de la región. También la cocina tiene acento propio: achiote, naranja agria, pepita de calabaza y chile habanero.

[[Categoría:Geografía de México|Yucatán]]</text>
      <sha1>q79sr47v1s03tgbr2g8totd6l3ue0sg</sha1>
    </revision>
  </page>
  <page>
    <title>Islas Canarias</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2027-01-01T12:05:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>105</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1817" sha1="aj93mvsx60jgwca6fn22b7ds4pcj9u3" xml:space="preserve">{{Ficha
| nombre = Canarias
| tipo = Archipiélago
| lugar = [[Océano Atlántico]]
}}
Las '''islas Canarias''' son las cimas de unos volcanes que crecieron desde el fondo del Atlántico, frente al noroeste de [[África]]. Forman una comunidad autónoma de [[España]] con dos capitales, Santa Cruz de Tenerife y Las Palmas de Gran Canaria, y sus relojes marcan una hora menos que los de la Península.

== Relieve ==
La edad de cada isla se adivina en su perfil. Fuerteventura, la más vieja, está gastada por millones de años de viento; La Palma y El Hierro, las más jóvenes, caen al mar en pendientes abruptas y han tenido erupciones en el {{siglo|XXI}}. En Tenerife, el [[Teide]] rebasa los {{unidad|3700|m}} y puede verse nevado desde la playa.

== El mar de nubes ==
[[Archivo:Mar de nubes.jpg|miniatura|alt=Nubes bajas vistas desde un pinar|Los [[vientos alisios|alisios]] se detienen contra la ladera norte.]]
Los vientos del nordeste llegan cargados de humedad y tropiezan con las montañas. Allí donde se estanca la niebla, las hojas la recogen gota a gota y prospera la [[laurisilva]], un bosque siempre verde y cubierto de musgo. A media hora de camino, en la vertiente contraria, pueden pasar meses sin que llueva. Los agricultores han aprendido a sacar partido de esa escasez: en Lanzarote plantan cada vid en un hoyo de ceniza volcánica, que guarda el rocío, y la abrigan con un murete de piedra.

== Habla ==
Siglos de idas y venidas han emparentado el español de las islas con el de [[Cuba]] y Venezuela. El autobús es la ''guagua''; el maíz, el ''millo'', y a un grupo de amigos se le trata de ''ustedes''. En La Gomera se enseña en las escuelas un [[silbo gomero|lenguaje silbado]] con el que es posible conversar de un lado a otro de un barranco.

[[Categoría:Archipiélagos|Canarias]]</text>
      <sha1>aj93mvsx60jgwca6fn22b7ds4pcj9u3</sha1>
    </revision>
  </page>
  <page>
    <title>Fotosíntesis</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2027-01-01T12:06:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>106</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1368" sha1="ji3j72z0jniahtxj29dq6iqd9ha1wgy" xml:space="preserve">Gracias a la '''fotosíntesis''', un árbol construye casi toda su madera con aire y agua. Las [[planta]]s, las algas y ciertas bacterias recogen la energía de la luz y la guardan en forma de azúcares, de los que después se alimenta, de manera directa o indirecta, la mayoría de los seres vivos.

== Dos tareas encadenadas ==
[[Archivo:Hoja al trasluz.jpg|thumb|left|220px|Los nervios de la [[hoja]] traen agua y se llevan [[savia]].]]
Dentro de los [[cloroplasto]]s, el trabajo se reparte así:
# La [[clorofila]] capta la luz, y con esa energía se rompen moléculas de agua. El oxígeno sobra y escapa.
# La célula gasta la energía recién almacenada en convertir el dióxido de carbono (CO&lt;sub&gt;2&lt;/sub&gt;) en compuestos orgánicos.

Las hojas nos parecen verdes porque aprovechan mejor el rojo y el azul, y devuelven una parte mayor del color que queda en medio.

== El precio del aire ==
Para que entre el gas hay que abrir unos poros diminutos, los [[estoma]]s, y por ellos se pierde humedad. Toda planta terrestre vive, pues, entre el hambre y la sed. Los cactus han dado con un arreglo ingenioso: abren los poros de noche, cuando refresca, y conservan el carbono en forma de ácido hasta que sale el sol.&lt;ref&gt;{{cita libro |título=Cuaderno de botánica de la Muestra |año=2019 |página=52}}&lt;/ref&gt;

== Referencias ==
&lt;references /&gt;

[[Categoría:Botánica]]</text>
      <sha1>ji3j72z0jniahtxj29dq6iqd9ha1wgy</sha1>
    </revision>
  </page>
  <page>
    <title>Marea</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2027-01-01T12:07:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>107</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1321" sha1="p3f89r2fkaoc5p1u1qqihmr89vze5yb" xml:space="preserve">La '''marea''' es la razón de que una barca amanezca flotando y a mediodía descanse sobre el fango sin que nadie la haya tocado. En la mayor parte de las costas, el mar sube y baja dos veces en algo más de un día, con un retraso de unos cincuenta minutos respecto de la jornada anterior.

== Causas ==
La [[Luna]] no tira con igual fuerza de todos los puntos de la [[Tierra]]: atrae más lo que tiene cerca y menos lo que le queda lejos. Esa pequeña diferencia basta para poner en movimiento los océanos. El [[Sol]] hace lo mismo, aunque su efecto no llega a la mitad. Con luna llena o nueva, ambos astros suman su influencia y se producen las ''mareas vivas''; en los cuartos se estorban, y llegan las ''mareas muertas''.

== De una costa a otra ==
La astronomía marca el compás, pero la altura la decide la forma de cada cuenca. En muchas playas del Mediterráneo el cambio apenas se advierte, mientras que en el Cantábrico puede superar los {{unidad|4|m}}. Las bahías que se estrechan como un embudo lo agrandan todavía más.

Mariscadoras, prácticos de puerto y pescadores de caña consultan las tablas antes de salir de casa. Conviene que los paseantes los imiten, porque el agua regresa por los canales laterales y puede cortar la retirada a quien solo vigila el horizonte.

[[Categoría:Oceanografía]]</text>
      <sha1>p3f89r2fkaoc5p1u1qqihmr89vze5yb</sha1>
    </revision>
  </page>
  <page>
    <title>Vacuna</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2027-01-01T12:08:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>108</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1649" sha1="ljiybadpil2mxj1ezpqjjycn50ej8ud" xml:space="preserve">Una '''vacuna''' es un ensayo general para las defensas del cuerpo. Le presenta al [[sistema inmunitario]] un microbio debilitado, un fragmento suyo o las instrucciones para fabricar ese fragmento, de manera que, si algún día llega la infección verdadera, la respuesta esté preparada.

== Memoria ==
Ante un invasor desconocido, el organismo tarda una o dos semanas en producir buenos [[anticuerpo]]s. Pasado el peligro, conserva unas células que recuerdan al intruso y reaccionan mucho antes en el segundo encuentro. Ese recuerdo dura décadas en unos casos y se debilita pronto en otros, razón por la cual existen las dosis de refuerzo. Cuando casi toda una población está protegida, a muchos microbios les cuesta encontrar a quién saltar, y se benefician incluso los recién nacidos.

== Historia ==
La palabra viene de ''vaca'', porque en 1796 el médico inglés [[Edward Jenner]] utilizó una enfermedad leve del ganado para prevenir la [[viruela]]. Llevar el remedio a América planteaba una dificultad: no había modo seguro de conservarlo durante la travesía. La expedición que zarpó de La Coruña en 1803 embarcó a veintidós niños, al cuidado de [[Isabel Zendal]], y lo fue pasando del brazo de unos al de otros hasta tocar tierra.&lt;ref group=&quot;nota&quot;&gt;Casi todos procedían de hospicios.&lt;/ref&gt; La viruela se declaró erradicada en 1980.

El transporte sigue siendo la mitad del problema. Muchos preparados deben mantenerse entre 2 y {{unidad|8|°C}} desde la fábrica hasta el último consultorio, adonde a veces llegan en canoa o a lomos de una mula.

== Notas ==
&lt;references group=&quot;nota&quot; /&gt;

[[Categoría:Medicina preventiva]]</text>
      <sha1>ljiybadpil2mxj1ezpqjjycn50ej8ud</sha1>
    </revision>
  </page>
  <page>
    <title>Teorema de Pitágoras</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2027-01-01T12:09:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>109</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1123" sha1="8dyw5rgw7gqb2wiis66mtm1qbz7d1q9" xml:space="preserve">El '''teorema de Pitágoras''' permite averiguar un lado de un [[triángulo rectángulo]] cuando se conocen los otros dos. Si llamamos ''a'' y ''b'' a los que forman el ángulo recto, y ''c'' al restante, siempre se cumple esta igualdad:

:&lt;math&gt;a^2 + b^2 = c^2&lt;/math&gt;

Debe su nombre a un pensador griego del {{siglo|VI|a}}, aunque los escribas de [[Babilonia]] manejaban la relación más de mil años antes.

== Un ejemplo ==
Una escalera de cinco metros se apoya en una pared, con el pie a tres metros de ella. ¿A qué altura llega? Basta restar 9 de 25 y buscar la raíz cuadrada del resultado: cuatro metros. Pocas veces salen los tres números enteros; cuando ocurre, se habla de una [[terna pitagórica]].

{| class=&quot;wikitable&quot;
|+ Algunas ternas
! ''a'' !! ''b'' !! ''c''
|-
| 3 || 4 || 5
|-
| 5 || 12 || 13
|-
| 8 || 15 || 17
|}

== En la obra ==
El razonamiento vale también al revés, y los albañiles lo aprovechan para comprobar una esquina. Marcan 60&amp;nbsp;cm en un muro y 80&amp;nbsp;cm en el otro: si entre las dos señales hay justo un metro, la esquina está a escuadra.

[[Categoría:Geometría|Pitágoras]]</text>
      <sha1>8dyw5rgw7gqb2wiis66mtm1qbz7d1q9</sha1>
    </revision>
  </page>
  <page>
    <title>Número primo</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2027-01-01T12:10:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>110</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1257" sha1="dihlhnjjed3nf1z6tn46h30uegdwj1h" xml:space="preserve">Con doce baldosas pueden formarse varios rectángulos distintos; con trece, solamente una fila. Esa resistencia a dejarse repartir distingue a los '''números primos''', los enteros mayores que uno sin más [[divisor]]es positivos que ellos mismos y la unidad. Por debajo de cien hay {{primos|100}}, y por debajo de mil, {{primos|1000}}.

== Cómo encontrarlos ==
El método más antiguo que se sigue enseñando es la [[criba de Eratóstenes]]. Se escribe una lista de números a partir del dos, se respeta el primero y se tachan sus múltiplos; luego se repite la operación con el siguiente que haya quedado en pie. Para examinar un solo número &lt;math&gt;n&lt;/math&gt;, es suficiente probar los divisores que no pasen de su raíz cuadrada.

== Nunca se acaban ==
Aunque se vuelven más escasos a medida que avanzamos, no existe uno que sea el último. Multipliquemos todos los de una lista cualquiera y sumemos uno: ninguno de ellos divide al resultado, así que a la lista le faltaba alguno. El argumento se remonta a [[Euclides]].

Durante siglos parecieron un entretenimiento sin utilidad. Hoy, una parte de la [[criptografía]] descansa en que multiplicar dos primos enormes resulta fácil, y deshacer la operación, dificilísimo.

[[Categoría:Aritmética]]</text>
      <sha1>dihlhnjjed3nf1z6tn46h30uegdwj1h</sha1>
    </revision>
  </page>
  <page>
    <title>Tortilla de patatas</title>
    <ns>0</ns>
    <id>11</id>
    <revision>
      <id>111</id>
      <timestamp>2027-01-01T12:11:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>111</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1244" sha1="khld014oxmkddwukt9h216x44lm1yy9" xml:space="preserve">{{Otros usos|Tortilla de maíz}}
{{Ficha de plato
| nombre = Tortilla de patatas
| tipo = Plato de huevo
| lugar = [[España]]
}}
Pocos platos dan tanto que hablar con tan pocos ingredientes como la '''tortilla de patatas''', o '''tortilla de papas''' en Canarias y en buena parte de América. Lleva [[huevo (alimento)|huevo]], patata, aceite y sal, y lo mismo sirve de desayuno en la barra de un bar que de cena fría en un tren.

== Preparación ==
Las patatas, cortadas en láminas desiguales, se ablandan a fuego suave en abundante [[aceite de oliva]]. Una vez escurridas, reposan diez minutos en el huevo batido. La mezcla vuelve entonces a la sartén, y llega el momento delicado: taparla con un plato, girar la muñeca sin titubeos y deslizarla de nuevo para que se dore por la otra cara.

== Desacuerdos ==
La presencia de [[cebolla]] divide a familias por lo demás bien avenidas. Sus defensores alaban el dulzor que aporta; sus adversarios le reprochan exactamente lo mismo.{{cita requerida}} Tampoco hay acuerdo sobre el punto, que va desde el casi líquido de [[Betanzos]] hasta el compacto de las excursiones. Si no va a comerse en el acto, lo prudente es cuajarla bien y guardarla en frío.

[[Categoría:Gastronomía de España]]</text>
      <sha1>khld014oxmkddwukt9h216x44lm1yy9</sha1>
    </revision>
  </page>
  <page>
    <title>Tortilla española</title>
    <ns>0</ns>
    <id>12</id>
    <redirect title="Tortilla de patatas" />
    <revision>
      <id>112</id>
      <timestamp>2027-01-01T12:12:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>112</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="37" sha1="rw1walg9vz97zo54ttd9jdeufik1po3" xml:space="preserve">#REDIRECCIÓN [[Tortilla de patatas]]</text>
      <sha1>rw1walg9vz97zo54ttd9jdeufik1po3</sha1>
    </revision>
  </page>
  <page>
    <title>Nixtamalización</title>
    <ns>0</ns>
    <id>13</id>
    <revision>
      <id>113</id>
      <timestamp>2027-01-01T12:13:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>113</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1270" sha1="ofhnug111atvaobrohntxvkir8gztj5" xml:space="preserve">La '''nixtamalización''' convierte el [[maíz]] seco en una masa que se deja moldear. Consiste en cocer el grano en agua con cal, dejarlo reposar toda la noche y enjuagarlo antes de molerlo. El nombre procede del [[náhuatl]], y la técnica se practicaba en [[Mesoamérica]] mucho antes de que llegaran los europeos.

== Qué cambia en el grano ==
El baño alcalino desprende la piel, ablanda el interior y produce ese olor inconfundible que sale de las tortillerías por la mañana. Además, añade calcio y libera la [[niacina]], una vitamina que de otro modo el cuerpo apenas aprovecharía. Sin este paso no habría tortillas flexibles, ni tamales, ni pozole tal como los conocemos.

== Un viaje incompleto ==
El maíz cruzó el Atlántico, pero la receta se quedó en tierra. En el {{siglo|XVIII}}, los campesinos pobres de Asturias y del norte de Italia, que casi no comían otra cosa, empezaron a padecer [[pelagra]]. Se culpó al moho, al sol y a la herencia, y hubo que esperar hasta el {{siglo|XX}} para entender que se trataba de una carencia en la dieta. Las cocineras de México y de Guatemala llevaban incontables generaciones evitándola con un puñado de cal.

== Véase también ==
* [[Tortilla de maíz]]
* [[Comal]]

[[Categoría:Técnicas de cocina]]</text>
      <sha1>ofhnug111atvaobrohntxvkir8gztj5</sha1>
    </revision>
  </page>
  <page>
    <title>Tango</title>
    <ns>0</ns>
    <id>14</id>
    <revision>
      <id>114</id>
      <timestamp>2027-01-01T12:14:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>114</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1347" sha1="13tls5u7vpebgzf6w235n33vfoez7mv" xml:space="preserve">{{Ficha
| nombre = Tango
| tipo = Música y baile
| lugar = [[Buenos Aires]] y [[Montevideo]]
| época = Finales del {{siglo|XIX}}
}}
El '''tango''' se formó en los barrios humildes de las dos orillas del [[Río de la Plata]], donde a finales del {{siglo|XIX}} convivían criollos, descendientes de africanos e inmigrantes recién desembarcados. De aquella vecindad salieron una música, una manera de bailarla y, algo más tarde, una manera de contar las penas.

== La orquesta ==
[[Archivo:Bandoneón abierto.jpg|miniatura|Un [[bandoneón]] con el [[fuelle]] extendido.]]
Los primeros conjuntos se arreglaban con guitarra, flauta y violín, fáciles de llevar de un patio a otro. El [[bandoneón]], venido de Alemania, les dio un sonido más grave y más lento. Hacia 1940 las grandes orquestas llenaban los clubes cada fin de semana; después, [[Astor Piazzolla]] escribió piezas para escuchar sentado, y no todos se lo perdonaron.

== El baile ==
En la [[milonga]] nadie sigue una coreografía. Las parejas avanzan en sentido contrario al de las agujas del reloj e inventan cada paso según el hueco que encuentran. La invitación se hace de lejos, con un leve movimiento de cabeza, lo cual permite decir que no sin que se entere la sala. La Unesco lo incluyó en 2009 en su lista de patrimonio inmaterial.

[[Categoría:Géneros musicales]]</text>
      <sha1>13tls5u7vpebgzf6w235n33vfoez7mv</sha1>
    </revision>
  </page>
  <page>
    <title>Guitarra clásica</title>
    <ns>0</ns>
    <id>15</id>
    <revision>
      <id>115</id>
      <timestamp>2027-01-01T12:15:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>115</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1197" sha1="cc3zsuzulx6dv8r3k0ng6qogskbso71" xml:space="preserve">La '''guitarra clásica''' tiene seis cuerdas y una caja de madera tan delgada que sorprende que resista su tensión. De la más grave a la más aguda, se afinan en ''mi'', ''la'', ''re'', ''sol'', ''si'' y ''mi''. Sus proporciones actuales deben mucho al taller del almeriense [[Antonio de Torres]], que trabajó en el {{siglo|XIX}}.

== Partes ==
; Tapa : Lámina de abeto o de cedro de la que depende casi todo el sonido.
; Mástil : Pieza alargada que sostiene el diapasón y los trastes.
; Puente : Tablilla encolada a la que se atan las cuerdas.

== Técnica ==
Una mano elige las notas y la otra decide cómo suenan. Pulsada cerca del puente, la cuerda responde con un timbre metálico; sobre la boca se vuelve dulce y redonda. Muchos intérpretes se liman las uñas con el mismo cuidado con que un oboísta prepara sus cañas. Como cada nota se apaga pronto, para fingir una melodía sostenida se recurre al [[trémolo]], que la repite muy deprisa con tres dedos mientras el pulgar se ocupa del acompañamiento.

Tiene una parentela numerosa en América, donde viven el [[charango]] andino, el cuatro venezolano, el tiple colombiano y el tres cubano.

[[Categoría:Instrumentos de cuerda]]</text>
      <sha1>cc3zsuzulx6dv8r3k0ng6qogskbso71</sha1>
    </revision>
  </page>
  <page>
    <title>Imprenta de tipos móviles</title>
    <ns>0</ns>
    <id>16</id>
    <revision>
      <id>116</id>
      <timestamp>2027-01-01T12:16:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>116</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1196" sha1="aekucwcavurj9ufpqj5xwt7ragrck74" xml:space="preserve">La '''imprenta de tipos móviles''' parte de una idea sencilla: si cada signo es una pieza suelta, las mismas piezas sirven hoy para un misal y mañana para un almanaque. Se ensayó en China con barro cocido y en Corea con metal. Hacia 1450, [[Johannes Gutenberg|Gutenberg]] reunió en Maguncia un molde para fundir letras, una tinta grasa y una prensa de tornillo, y el oficio se extendió por Europa en una sola generación.

== El taller ==
El cajista tomaba las letras de una en una y las alineaba al revés, como vistas en un espejo. Otro operario las entintaba, un tercero tiraba de la barra y los pliegos se colgaban a secar igual que la ropa. Las [[errata]]s descubiertas a media jornada se corregían sin desechar lo ya impreso, porque el papel era caro; de ahí que dos ejemplares de una misma edición no siempre coincidan.

== En el mundo hispánico ==
Segovia tuvo prensa hacia 1472; la ciudad de México, en 1539, y [[Lima]], en 1584. De los talleres americanos salieron catecismos, gramáticas y vocabularios en náhuatl, quechua y aimara.&lt;ref&gt;{{cita libro |título=Papeles y prensas |año=2021 |página=88}}&lt;/ref&gt;

== Referencias ==
{{listaref}}

[[Categoría:Historia del libro]]</text>
      <sha1>aekucwcavurj9ufpqj5xwt7ragrck74</sha1>
    </revision>
  </page>
  <page>
    <title>Caminos del Inca</title>
    <ns>0</ns>
    <id>17</id>
    <revision>
      <id>117</id>
      <timestamp>2027-01-01T12:17:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>117</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1143" sha1="jtvaez5c5byr9k7bbql9hc4287j304v" xml:space="preserve">Los '''caminos del Inca''' (en quechua, {{lang|qu|Qhapaq Ñan}}) mantenían unido un Estado que, a comienzos del {{siglo|XVI}}, iba del sur de la actual Colombia al centro de Chile. Sumaban más de {{formatnum:30000}} kilómetros y tenían su centro en el [[Cuzco]]. Muchos tramos eran herencia de pueblos anteriores.

== Construcción ==
Como no estaban pensados para carros, sino para personas y llamas, podían atacar las pendientes de frente, con escaleras talladas en la roca. En el desierto bastaba una hilera de postes; en los pantanos se levantaban calzadas. Los barrancos se salvaban con [[puente colgante|puentes]] de fibra trenzada, que las comunidades vecinas debían renovar. Sobre el río Apurímac queda uno que todavía se teje de nuevo cada año.

== Viajeros ==
Al cabo de cada jornada había un [[tambo]], con techo, leña y comida almacenada. Las noticias iban mucho más rápido que las caravanas, pues los [[chasqui]]s corrían trechos cortos y se pasaban el recado sin detenerse. Con ellos viajaban los [[quipu]]s, manojos de cuerdas cuyos nudos registraban cosechas, rebaños y tributos.

[[Categoría:Imperio incaico]]</text>
      <sha1>jtvaez5c5byr9k7bbql9hc4287j304v</sha1>
    </revision>
  </page>
  <page>
    <title>Voseo</title>
    <ns>0</ns>
    <id>18</id>
    <revision>
      <id>118</id>
      <timestamp>2027-01-01T12:18:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>118</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1225" sha1="5agxsqiptrnlmg9ybu67dwgan62rl71" xml:space="preserve">Se llama '''voseo''' a la costumbre de tratar de ''vos'' a la persona a quien otros hablantes tratarían de ''tú''. Es lo corriente en Argentina, Uruguay, Paraguay y gran parte de Centroamérica, y se oye también en regiones de Colombia, Bolivia, Ecuador y Venezuela. Chile tiene una variedad propia, que se nota sobre todo en el [[verbo]].

== Formas ==
{| class=&quot;wikitable&quot;
! Infinitivo !! Con ''tú'' !! Con ''vos'' !! Imperativo
|-
| cantar || cantas || cantás || cantá
|-
| tener || tienes || tenés || tené
|-
| venir || vienes || venís || vení
|}
El pronombre convive con ''te'' y con el posesivo ''tu'', como se aprecia en este ejemplo inventado:
{{cita|Vos sabés que acá siempre te guardamos tu silla. Vení cuando quieras, traé a los chicos y contanos cómo te fue.}}

== Historia ==
En la Edad Media, ''vos'' expresaba respeto. De tanto usarse perdió categoría, y España acabó por abandonarlo; lo mismo hicieron México y Lima, muy atentas a las modas de la corte. Las tierras más apartadas lo conservaron para la confianza. La escuela lo persiguió durante décadas con escaso éxito, y hoy aparece con naturalidad en novelas, anuncios y trámites oficiales.

[[Categoría:Gramática del español]]</text>
      <sha1>5agxsqiptrnlmg9ybu67dwgan62rl71</sha1>
    </revision>
  </page>
  <page>
    <title>Ñ</title>
    <ns>0</ns>
    <id>19</id>
    <revision>
      <id>119</id>
      <timestamp>2027-01-01T12:19:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>119</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1219" sha1="n6wl0rioab3dk2cz16rixy00kww36bd" xml:space="preserve">La '''ñ''', llamada ''eñe'', nació de las ganas de ahorrar [[pergamino]]. Los copistas medievales, en lugar de escribir dos enes seguidas, trazaban una sola y le ponían encima una rayita. Como en castellano aquella doble consonante había pasado a pronunciarse contra el paladar, la abreviatura terminó por representar el nuevo sonido: del latín {{lang|la|annus}} salió ''año''.

Las lenguas vecinas resolvieron el mismo problema con parejas de letras. Así, lo que aquí es ''España'' se escribe {{lang|pt|Espanha}} en portugués, {{lang|ca|Espanya}} en catalán y {{lang|fr|Espagne}} en francés. El gallego, el euskera, el guaraní y el quechua, entre otros idiomas, sí la emplean.

== En informática ==
El código [[ASCII]] no le reservó sitio, y durante años muchos Núñez y Muñoz vieron su apellido desfigurado en billetes y facturas. [[Unicode]] admite dos maneras de guardarla: como un solo carácter, &lt;code&gt;U+00F1&lt;/code&gt;, o como una ene seguida de una tilde combinable. En la pantalla son idénticas, pero un programa que no las [[normalización Unicode|normalice]] las tomará por distintas. En [[UTF-8]], la primera ocupa dos bytes, y la segunda, tres.

[[Categoría:Ortografía del español]]</text>
      <sha1>n6wl0rioab3dk2cz16rixy00kww36bd</sha1>
    </revision>
  </page>
  <page>
    <title>Búsqueda binaria</title>
    <ns>0</ns>
    <id>20</id>
    <revision>
      <id>120</id>
      <timestamp>2027-01-01T12:20:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>120</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1240" sha1="p1jqsfid7oy5vy73xdsbiru5vj59uwm" xml:space="preserve">La '''búsqueda binaria''' es el [[algoritmo]] que aplica, sin saberlo, quien juega bien a adivinar un número: preguntar por el del medio y olvidarse de la mitad que sobra. Solo funciona si los datos están ordenados, pero entonces es rapidísima. Entre {{formatnum:1000000}} de elementos, encuentra cualquiera con veinte comparaciones a lo sumo.

== Programa ==
La siguiente función, escrita en [[Python]], devuelve el lugar que le corresponde a un valor dentro de una lista.
&lt;syntaxhighlight lang=&quot;python&quot;&gt;
def lugar(lista, valor):
    desde, hasta = 0, len(lista)
    while desde &lt; hasta:
        medio = (desde + hasta) // 2
        if lista[medio] &lt; valor:
            desde = medio + 1
        else:
            hasta = medio
    return desde
&lt;/syntaxhighlight&gt;

== Tropiezos habituales ==
Explicarla cuesta un minuto; programarla sin errores, bastante más. Un límite mal puesto deja fuera el último elemento o produce un [[bucle infinito]], y por eso conviene probarla con una lista vacía y con valores repetidos. La misma estrategia sirve fuera de las listas: para descubrir qué cambio estropeó un programa, se examina la versión intermedia entre la última que funcionaba y la primera que falla.

[[Categoría:Algoritmos]]</text>
      <sha1>p1jqsfid7oy5vy73xdsbiru5vj59uwm</sha1>
    </revision>
  </page>
  <page>
    <title>Aprendizaje automático</title>
    <ns>0</ns>
    <id>21</id>
    <revision>
      <id>121</id>
      <timestamp>2027-01-01T12:21:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>121</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1461" sha1="r48xiup1s5wc4vwxhe6boscbwf86ym9" xml:space="preserve">El '''aprendizaje automático''' (en inglés, {{lang|en|machine learning}}) se ocupa de los programas que mejoran a fuerza de ejemplos. Nadie sabría dictar todas las reglas que distinguen un gato de un perro en una fotografía; en cambio, es fácil reunir miles de imágenes con su etiqueta y dejar que un modelo ajuste sus parámetros hasta equivocarse poco.

== Entrenamiento ==
Una [[función de pérdida]] resume en un número lo mal que lo está haciendo el modelo. El [[descenso de gradiente]] calcula hacia dónde habría que mover cada parámetro para reducirla, da un paso pequeño y vuelve a mirar, como quien baja de un monte entre la niebla. En una [[red neuronal artificial|red neuronal]], ese cálculo se propaga desde la última capa hasta la primera.

=== Sobreajuste ===
Aprender no es memorizar. Para saber cuál de las dos cosas ha sucedido, se aparta de antemano un conjunto de validación que el modelo no ve mientras se entrena. Si hay ejemplos repetidos a ambos lados, la nota saldrá inflada, igual que la de un alumno que conocía las preguntas del examen.&lt;ref&gt;{{cita web |url=https://muestra.example/validacion |título=Por qué se apartan datos}}&lt;/ref&gt;

== Límites ==
Un modelo hereda los huecos y los prejuicios de sus datos. El reconocedor de voz que solo ha oído a locutores madrileños entenderá peor a una abuela de Oaxaca, por muy claro que ella hable.

== Referencias ==
{{listaref}}

[[Categoría:Inteligencia artificial]]</text>
      <sha1>r48xiup1s5wc4vwxhe6boscbwf86ym9</sha1>
    </revision>
  </page>
  <page>
    <title>Procesamiento del lenguaje natural</title>
    <ns>0</ns>
    <id>22</id>
    <revision>
      <id>122</id>
      <timestamp>2027-01-01T12:22:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>122</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1550" sha1="brujoxl12132irxe7xodcmmmh80k6v0" xml:space="preserve">El '''procesamiento del lenguaje natural''' ('''PLN''') intenta que las computadoras hagan algo útil con lo que la gente dice y escribe: traducirlo, resumirlo, clasificarlo o contestarlo. Su gran obstáculo es la [[ambigüedad]]. En «vino de La Rioja», solo el contexto aclara si se habla de una botella o de un viajero.

== Del texto a los números ==
{{Artículo principal|Tokenización}}
Antes de llegar a un [[modelo de lenguaje]], el texto se corta en piezas llamadas ''tokens''. La codificación por pares de bytes, o BPE, aprende esas piezas de un [[corpus lingüístico|corpus]]: busca la pareja de símbolos contiguos más frecuente, la funde en uno nuevo y repite la operación miles de veces. Las palabras comunes acaban enteras, mientras que las raras se arman con trozos. Un vocabulario aprendido del inglés desmenuza las palabras españolas más de lo necesario, con lo cual cada frase exige más cálculo.

Después, una tabla asigna a cada pieza un [[vector]]. Con el entrenamiento, las que aparecen en contextos semejantes, como ''lunes'' y ''jueves'', terminan cerca unas de otras. El mecanismo de atención de los transformadores combina luego esos vectores para tener en cuenta el resto de la oración.

== Los datos ==
Gran parte del trabajo consiste en limpiar: quitar menús y avisos legales, reparar acentos estropeados y eliminar documentos duplicados. Un párrafo repetido mil veces invita al [[aprendizaje automático#Sobreajuste|sobreajuste]].

[[Categoría:Inteligencia artificial]]
[[en:Natural language processing]]</text>
      <sha1>brujoxl12132irxe7xodcmmmh80k6v0</sha1>
    </revision>
  </page>
  <page>
    <title>PLN</title>
    <ns>0</ns>
    <id>23</id>
    <redirect title="Procesamiento del lenguaje natural" />
    <revision>
      <id>123</id>
      <timestamp>2027-01-01T12:23:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>123</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="48" sha1="hop7a8uroa0yb83axn1letrda2nqxau" xml:space="preserve">#REDIRECT [[Procesamiento del lenguaje natural]]</text>
      <sha1>hop7a8uroa0yb83axn1letrda2nqxau</sha1>
    </revision>
  </page>
  <page>
    <title>Ciclismo en ruta</title>
    <ns>0</ns>
    <id>24</id>
    <revision>
      <id>124</id>
      <timestamp>2027-01-01T12:24:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>124</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1172" sha1="iqa8wmp32ly5ww2dd2bpnt9g2yvuh3k" xml:space="preserve">En el '''ciclismo en ruta''' gana una sola persona, pero casi nunca gana sola. En llano, el principal enemigo es el aire, y quien rueda detrás de otro corredor gasta mucha menos energía que él. De ese hecho se derivan el [[pelotón]], los relevos y el oficio de gregario, que consiste en cansarse para que un compañero llegue fresco al final.

== Táctica ==
Una etapa corriente empieza con la fuga de unos pocos, obligados a colaborar aunque sean rivales. El grupo les concede unos minutos y calcula cuándo alcanzarlos. Si sopla viento de costado, los ciclistas se colocan en diagonal, y los que no caben en el ''abanico'' pueden perder la carrera en una recta sin importancia aparente. En la montaña, donde se va más despacio, el abrigo cuenta menos y cada cual queda a solas con sus piernas.

== Grandes vueltas ==
Tres pruebas duran tres semanas: el [[Tour de Francia]], el Giro de Italia y la [[Vuelta a España]]. El navarro Miguel Induráin ganó la primera cinco veces seguidas, entre 1991 y 1995. A los escaladores de [[Colombia]], acostumbrados a entrenarse por encima de los {{unidad|2500|m}}, se los conoce como «escarabajos».

[[Categoría:Ciclismo]]</text>
      <sha1>iqa8wmp32ly5ww2dd2bpnt9g2yvuh3k</sha1>
    </revision>
  </page>
  <page>
    <title>Ajedrez</title>
    <ns>0</ns>
    <id>25</id>
    <revision>
      <id>125</id>
      <timestamp>2027-01-01T12:25:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>125</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1816" sha1="q2yuqt0g9wqdidj79bw4e19yha64wg7" xml:space="preserve">__NOTOC__
En el '''ajedrez''' no hay dados ni cartas ocultas: los dos jugadores ven lo mismo, y gana el que lo entiende mejor. Cada uno dirige dieciséis piezas sobre un tablero de 8&amp;nbsp;×&amp;nbsp;8 casillas, con el propósito de atacar al [[rey (ajedrez)|rey]] contrario sin dejarle escapatoria.

== Un juego viajero ==
Pasó de la India a Persia, y de allí al mundo árabe, que lo llevó a la península ibérica. El vocabulario conserva las huellas del trayecto, pues el [[alfil]] fue un elefante antes de que los europeos dejaran de reconocer su figura. [[Alfonso X]] mandó dedicarle buena parte de un libro, terminado en 1283. Por entonces las partidas eran lentas; la [[dama (ajedrez)|dama]] no adquirió su largo alcance hasta finales del {{siglo|XV}}.

== Fases de la partida ==
* En la '''apertura''' se sacan las piezas y se disputa el centro.
* En el '''medio juego''' se trazan planes y se tienden trampas.
** Un ''sacrificio'' entrega material a cambio de ataque.
** Una ''clavada'' inmoviliza la pieza que cubre a otra más valiosa.
* En el '''final''', el rey sale de su refugio y un solo peón puede decidirlo todo.

El cubano [[José Raúl Capablanca]], campeón del mundo entre 1921 y 1927, fue célebre por la aparente facilidad con que resolvía esta última fase.

== Máquinas ==
El ingeniero [[Leonardo Torres Quevedo]] construyó en 1912 un autómata capaz de dar mate con rey y torre. Hoy cualquier teléfono derrota a un gran maestro, y algunos programas han alcanzado ese nivel jugando contra sí mismos, sin estudiar una sola partida humana. La afición no ha decaído por ello, del mismo modo que la bicicleta no acabó con las carreras a pie.

== Enlaces externos ==
* [https://muestra.example/ajedrez Problemas para principiantes]

{{ORDENAR:Ajedrez}}
[[Categoría:Juegos de tablero]]</text>
      <sha1>q2yuqt0g9wqdidj79bw4e19yha64wg7</sha1>
    </revision>
  </page>
  <page>
    <title>Café de Colombia</title>
    <ns>0</ns>
    <id>26</id>
    <revision>
      <id>126</id>
      <timestamp>2027-01-01T12:26:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>126</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1264" sha1="lompq75d6z5appyv6vsdx1p95m934kn" xml:space="preserve">El '''café de Colombia''' crece en laderas tan empinadas que casi todo se recoge a mano. Pertenece a la especie ''[[Coffea arabica]]'', originaria de África, y procede en su mayoría de fincas familiares de pocas hectáreas. Como el país tiene cordilleras a distintas latitudes y varios regímenes de lluvia, siempre hay alguna región en cosecha.

== De la mata a la taza ==
En una misma rama conviven frutos verdes y maduros, así que el recolector vuelve varias veces al mismo arbusto para llevarse solo los rojos. Ese mismo día se les quita la pulpa. Las semillas fermentan unas horas, se lavan y se extienden al sol, a menudo sobre la propia casa, bajo un tejado corredizo que se cierra a toda prisa cuando amenaza un aguacero. El aroma no aparece hasta el [[tueste del café|tueste]], que suele hacerse cerca de donde va a beberse.

== Economía ==
El ingreso de una familia caficultora depende de sucesos muy lejanos: una helada en [[Brasil]] o un cambio en el valor del dólar pueden arreglarle o arruinarle el año. A ello se añaden dos viejos enemigos, un hongo llamado [[roya del cafeto|roya]] y un escarabajo diminuto, la broca. Con el aumento de las temperaturas, los cultivos van trepando montaña arriba.

[[Categoría:Agricultura de Colombia]]</text>
      <sha1>lompq75d6z5appyv6vsdx1p95m934kn</sha1>
    </revision>
  </page>
  <page>
    <title>Anexo:Planetas del sistema solar</title>
    <ns>104</ns>
    <id>27</id>
    <revision>
      <id>127</id>
      <timestamp>2027-01-01T12:27:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>127</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="444" sha1="9kcpnd0wnxcfatd9f4wkxs5befv2px2" xml:space="preserve">Esta lista ordena los ocho [[planeta]]s según su distancia al Sol. Los cuatro primeros son pequeños y rocosos; los demás, gigantes sin un suelo donde posarse.

{| class=&quot;wikitable sortable&quot;
! Planeta !! Distancia ([[unidad astronómica|ua]])
|-
| Mercurio || 0,39
|-
| Venus || 0,72
|-
| [[Tierra]] || 1
|-
| Marte || 1,52
|-
| Júpiter || 5,2
|-
| Saturno || 9,6
|-
| Urano || 19,2
|-
| Neptuno || 30,1
|}

[[Categoría:Anexos:Astronomía]]</text>
      <sha1>9kcpnd0wnxcfatd9f4wkxs5befv2px2</sha1>
    </revision>
  </page>
  <page>
    <title>Pleamar y bajamar</title>
    <ns>0</ns>
    <id>28</id>
    <revision>
      <id>128</id>
      <timestamp>2027-01-01T12:28:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>128</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1321" sha1="p3f89r2fkaoc5p1u1qqihmr89vze5yb" xml:space="preserve">La '''marea''' es la razón de que una barca amanezca flotando y a mediodía descanse sobre el fango sin que nadie la haya tocado. En la mayor parte de las costas, el mar sube y baja dos veces en algo más de un día, con un retraso de unos cincuenta minutos respecto de la jornada anterior.

== Causas ==
La [[Luna]] no tira con igual fuerza de todos los puntos de la [[Tierra]]: atrae más lo que tiene cerca y menos lo que le queda lejos. Esa pequeña diferencia basta para poner en movimiento los océanos. El [[Sol]] hace lo mismo, aunque su efecto no llega a la mitad. Con luna llena o nueva, ambos astros suman su influencia y se producen las ''mareas vivas''; en los cuartos se estorban, y llegan las ''mareas muertas''.

== De una costa a otra ==
La astronomía marca el compás, pero la altura la decide la forma de cada cuenca. En muchas playas del Mediterráneo el cambio apenas se advierte, mientras que en el Cantábrico puede superar los {{unidad|4|m}}. Las bahías que se estrechan como un embudo lo agrandan todavía más.

Mariscadoras, prácticos de puerto y pescadores de caña consultan las tablas antes de salir de casa. Conviene que los paseantes los imiten, porque el agua regresa por los canales laterales y puede cortar la retirada a quien solo vigila el horizonte.

[[Categoría:Oceanografía]]</text>
      <sha1>p3f89r2fkaoc5p1u1qqihmr89vze5yb</sha1>
    </revision>
  </page>
  <page>
    <title>Nixtamal</title>
    <ns>0</ns>
    <id>29</id>
    <revision>
      <id>129</id>
      <timestamp>2027-01-01T12:29:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>129</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="1262" sha1="k9wh0ml0dlyvywb4g3ily7gxcknecyh" xml:space="preserve">La '''nixtamalización''' convierte el [[maíz]] seco en una masa que se deja moldear. Consiste en cocer el grano en agua con cal, dejarlo reposar toda la noche y enjuagarlo antes de molerlo. El nombre procede del [[náhuatl]], y la técnica se practicaba en [[Mesoamérica]] mucho antes de que llegaran los europeos.

== Qué cambia en el grano ==
El baño alcalino desprende la piel, ablanda el interior y produce ese olor inconfundible que sale de las tortillerías por la mañana. Además, añade calcio y libera la [[niacina]], una vitamina que de otro modo el cuerpo apenas aprovecharía. Sin este paso no habría tortillas flexibles, ni tamales, ni pozole tal como los conocemos.

== Un viaje incompleto ==
El maíz cruzó el Atlántico, pero la receta se quedó en tierra. En el {{siglo|XVIII}}, los campesinos pobres de Asturias y del norte de Italia, que casi no comían otra cosa, empezaron a padecer [[pelagra]]. Se culpó al moho, al sol y a la herencia, y hubo que esperar hasta el {{siglo|XX}} para entender que se trataba de una carencia en la dieta. Las cocineras de México y de Guatemala llevaban muchas generaciones evitándola con un poco de cal.

== Véase también ==
* [[Tortilla de maíz]]
* [[Comal]]

[[Categoría:Técnicas de cocina]]</text>
      <sha1>k9wh0ml0dlyvywb4g3ily7gxcknecyh</sha1>
    </revision>
  </page>
  <page>
    <title>Comal</title>
    <ns>0</ns>
    <id>30</id>
    <revision>
      <id>130</id>
      <timestamp>2027-01-01T12:30:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>130</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="79" sha1="nzeem36hgiws3k0xqoojhz0myymo2tk" xml:space="preserve">El '''comal''' sirve para cocer tortillas.

[[Categoría:Utensilios de cocina]]</text>
      <sha1>nzeem36hgiws3k0xqoojhz0myymo2tk</sha1>
    </revision>
  </page>
  <page>
    <title>Discusión:Tortilla de patatas</title>
    <ns>1</ns>
    <id>31</id>
    <revision>
      <id>131</id>
      <timestamp>2027-01-01T12:31:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>131</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="192" sha1="bbm0n0h1vynskjy4nkho5izdojxi1qt" xml:space="preserve">== Sobre la cebolla ==
¿No debería figurar entre los ingredientes del primer párrafo? En mi casa se ha puesto siempre.
:Mejor no. Ya se menciona más abajo, y así tenemos la fiesta en paz.</text>
      <sha1>bbm0n0h1vynskjy4nkho5izdojxi1qt</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Ficha</title>
    <ns>10</ns>
    <id>32</id>
    <revision>
      <id>132</id>
      <timestamp>2027-01-01T12:32:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>132</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="291" sha1="nu5h35n8u46dxzl41d4928ooapvopc3" xml:space="preserve">&lt;includeonly&gt;{| class=&quot;infobox&quot;
! colspan=&quot;2&quot; | {{{nombre|{{PAGENAME}}}}}
|-
! Tipo
| {{{tipo|}}}
|-
! Lugar
| {{{lugar|}}}
|-
| colspan=&quot;2&quot; | {{#if:{{{tamaño|}}}|Longitud: {{{tamaño}}}|{{{época|}}}}}
|}&lt;/includeonly&gt;&lt;noinclude&gt;Resume los datos de un artículo en un recuadro.&lt;/noinclude&gt;</text>
      <sha1>nu5h35n8u46dxzl41d4928ooapvopc3</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Ficha de plato</title>
    <ns>10</ns>
    <id>33</id>
    <redirect title="Plantilla:Ficha" />
    <revision>
      <id>133</id>
      <timestamp>2027-01-01T12:33:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>133</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="33" sha1="f6ugv4zzlmocec1jp5siqcuohe0kur3" xml:space="preserve">#REDIRECCIÓN [[Plantilla:Ficha]]</text>
      <sha1>f6ugv4zzlmocec1jp5siqcuohe0kur3</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Otros usos</title>
    <ns>10</ns>
    <id>34</id>
    <revision>
      <id>134</id>
      <timestamp>2027-01-01T12:34:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>134</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="88" sha1="ngrrn4tfjjrdf0po1nd0r1bdaiftyws" xml:space="preserve">&lt;div class=&quot;hatnote&quot;&gt;Si buscabas otra cosa con este nombre, prueba en [[{{{1}}}]].&lt;/div&gt;</text>
      <sha1>ngrrn4tfjjrdf0po1nd0r1bdaiftyws</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Artículo principal</title>
    <ns>10</ns>
    <id>35</id>
    <revision>
      <id>135</id>
      <timestamp>2027-01-01T12:35:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>135</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="80" sha1="pjccgnf8qp40kfdanymobggofegajfv" xml:space="preserve">&lt;div class=&quot;hatnote&quot;&gt;Este asunto se trata con más detalle en [[{{{1}}}]].&lt;/div&gt;</text>
      <sha1>pjccgnf8qp40kfdanymobggofegajfv</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Siglo</title>
    <ns>10</ns>
    <id>36</id>
    <revision>
      <id>136</id>
      <timestamp>2027-01-01T12:36:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>136</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="229" sha1="mmyz3jwd8r3u2ik1x0q7b7tsqnpy6pf" xml:space="preserve">siglo&amp;nbsp;&lt;span style=&quot;font-variant:small-caps&quot;&gt;{{{1}}}&lt;/span&gt;{{#switch:{{{2|}}}|a=&amp;nbsp;a.&amp;nbsp;C.|d=&amp;nbsp;d.&amp;nbsp;C.|#default=}}&lt;noinclude&gt;
Escribe un siglo en números romanos. El segundo parámetro indica la era.&lt;/noinclude&gt;</text>
      <sha1>mmyz3jwd8r3u2ik1x0q7b7tsqnpy6pf</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Unidad</title>
    <ns>10</ns>
    <id>37</id>
    <revision>
      <id>137</id>
      <timestamp>2027-01-01T12:37:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>137</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="104" sha1="blugm7835sj4mcyi5e2qommod7l88md" xml:space="preserve">{{formatnum:{{{1}}}}}{{#if:{{{2|}}}|&amp;nbsp;{{{2}}}}}&lt;noinclude&gt;
Une una cantidad a su unidad.&lt;/noinclude&gt;</text>
      <sha1>blugm7835sj4mcyi5e2qommod7l88md</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Lang</title>
    <ns>10</ns>
    <id>38</id>
    <revision>
      <id>138</id>
      <timestamp>2027-01-01T12:38:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>138</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="29" sha1="9maubidtdtc2vsfdrq6ubfp3wkamnwc" xml:space="preserve">&lt;i lang=&quot;{{{1}}}&quot;&gt;{{{2}}}&lt;/i&gt;</text>
      <sha1>9maubidtdtc2vsfdrq6ubfp3wkamnwc</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Cita</title>
    <ns>10</ns>
    <id>39</id>
    <revision>
      <id>139</id>
      <timestamp>2027-01-01T12:39:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>139</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="32" sha1="isehwmie0dukxwdxqfglyury2a4nfm0" xml:space="preserve">&lt;blockquote&gt;{{{1}}}&lt;/blockquote&gt;</text>
      <sha1>isehwmie0dukxwdxqfglyury2a4nfm0</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Cita libro</title>
    <ns>10</ns>
    <id>40</id>
    <revision>
      <id>140</id>
      <timestamp>2027-01-01T12:40:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>140</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="109" sha1="pimgcvb690wfipcckxqshcqjfkgje0c" xml:space="preserve">&lt;cite&gt;''{{{título}}}''{{#if:{{{año|}}}|&amp;#32;({{{año}}})}}{{#if:{{{página|}}}|, p. {{{página}}}}}.&lt;/cite&gt;</text>
      <sha1>pimgcvb690wfipcckxqshcqjfkgje0c</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Cita web</title>
    <ns>10</ns>
    <id>41</id>
    <revision>
      <id>141</id>
      <timestamp>2027-01-01T12:41:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>141</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="107" sha1="s2zl3tm760uvsjywn94jcij59sufkuf" xml:space="preserve">&lt;cite&gt;[{{{url}}} «{{{título}}}»].{{#if:{{{fechaacceso|}}}|&amp;#32;Consultado el {{{fechaacceso}}}.}}&lt;/cite&gt;</text>
      <sha1>s2zl3tm760uvsjywn94jcij59sufkuf</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Cita requerida</title>
    <ns>10</ns>
    <id>42</id>
    <revision>
      <id>142</id>
      <timestamp>2027-01-01T12:42:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>142</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="47" sha1="mfehb10r0xa4niy12zdv93j699l07rg" xml:space="preserve">&lt;sup class=&quot;noprint&quot;&gt;[''cita requerida'']&lt;/sup&gt;</text>
      <sha1>mfehb10r0xa4niy12zdv93j699l07rg</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Listaref</title>
    <ns>10</ns>
    <id>43</id>
    <revision>
      <id>143</id>
      <timestamp>2027-01-01T12:43:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>143</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="42" sha1="7o00rfsc77t6ibh190zgyd99297l8vj" xml:space="preserve">&lt;div class=&quot;listaref&quot;&gt;&lt;references /&gt;&lt;/div&gt;</text>
      <sha1>7o00rfsc77t6ibh190zgyd99297l8vj</sha1>
    </revision>
  </page>
  <page>
    <title>Plantilla:Primos</title>
    <ns>10</ns>
    <id>44</id>
    <revision>
      <id>144</id>
      <timestamp>2027-01-01T12:44:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>144</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="33" sha1="ttbcpfhinscrnnpq0grasgc5go23c6l" xml:space="preserve">{{#invoke:Primos|contar|{{{1}}}}}</text>
      <sha1>ttbcpfhinscrnnpq0grasgc5go23c6l</sha1>
    </revision>
  </page>
  <page>
    <title>Módulo:Primos</title>
    <ns>828</ns>
    <id>45</id>
    <revision>
      <id>145</id>
      <timestamp>2027-01-01T12:45:00Z</timestamp>
      <contributor deleted="deleted" />
      <origin>145</origin>
      <model>Scribunto</model>
      <format>text/plain</format>
      <text bytes="323" sha1="r4paajxaj0qycxcg5zaoftkhuj7h9pq" xml:space="preserve">local p = {}

-- Cuenta los primos menores que el primer argumento.
function p.contar(frame)
	local tope, tachado, total = tonumber(frame.args[1]), {}, 0
	for n = 2, tope - 1 do
		if not tachado[n] then
			total = total + 1
			for m = n * n, tope, n do tachado[m] = true end
		end
	end
	return tostring(total)
end

return p</text>
      <sha1>r4paajxaj0qycxcg5zaoftkhuj7h9pq</sha1>
    </revision>
  </page>
</mediawiki>
