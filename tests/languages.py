"""One story in Spanish and its neighbours, and a seeded language that no profile describes."""

import random

STORIES = {
    "es": (
        "Cuando éramos pequeños, mi abuela nos llevaba todos los domingos hasta el molino viejo. "
        "Allí no había nadie, pero ella decía que las piedras todavía se acordaban del trabajo de "
        "los hombres y de las mujeres del pueblo. Después volvíamos a casa muy despacio, hablando "
        "de cualquier cosa, y mi madre ya tenía la cena hecha encima de la mesa."
    ),
    "ast": (
        "Cuando yéramos pequeños, la mio güela llevábanos tolos domingos hasta'l molín vieyu. "
        "Ellí nun había naide, pero ella dicía que les piedres tovía s'alcordaben del trabayu de "
        "los homes y de les muyeres del pueblu. Dempués tornábemos pa casa mui seliquino, falando "
        "de cualesquier cosa, y la mio ma yá tenía la cena fecha enriba la mesa."
    ),
    "gl": (
        "Cando eramos pequenos, a miña avoa levábanos todos os domingos ata o muíño vello. "
        "Alí non había ninguén, pero ela dicía que as pedras aínda se lembraban do traballo dos "
        "homes e das mulleres da aldea. Despois volviamos para a casa moi amodo, falando de "
        "calquera cousa, e a miña nai xa tiña a cea feita enriba da mesa."
    ),
    "an": (
        "Quan yéranos chicotz, a mía lola nos levaba totz os domingos dica o molín viello. "
        "Allí no i heba dengún, pero ella deciba que as piedras encara s'acordaban d'o treballo "
        "d'os hombres y d'as mullers d'o lugar. Dimpués tornábanos ta casa a bonico, charrando "
        "de qualsiquier cosa, y a mía mai ya teneba a cena feita dencima d'a mesa."
    ),
    "lad": (
        "Kuando eramos chikos, mi nona mos yevava kada alhad asta el molino viejo. "
        "Ayi no avia dinguno, ama eya dizia ke las piedras dainda se akodravan del lavoro de "
        "los ombres i de las mujeres del kazal. Despues tornavamos a kaza muy avagar, avlando "
        "de kualseker koza, i mi madre ya tenia la sena echa ensima de la meza."
    ),
    "ext": (
        "Quandu eramus chiquinus, la mi agüela mos llevava tolos domingus ata el molinu vieju. "
        "Allí nu avía naidi, peru ella izía que las piedras entovía s'acordavan del trebaju de "
        "los ombris i de las mugeris del puebru. Endispués golvíamus pa casa mu despaciu, palrandu "
        "de qualisquiel cosa, i la mi mairi ya tenía la cena hecha encima la mesa."
    ),
    "ca": (
        "Quan érem petits, la meva àvia ens portava tots els diumenges fins al molí vell. "
        "Allà no hi havia ningú, però ella deia que les pedres encara es recordaven de la feina "
        "dels homes i de les dones del poble. Després tornàvem a casa molt a poc a poc, parlant "
        "de qualsevol cosa, i la meva mare ja tenia el sopar fet damunt la taula."
    ),
    "oc": (
        "Quand èrem pichons, ma grand nos menava cada dimenge fins al molin vièlh. "
        "I aviá pas degun, mas ela disiá que las pèiras se remembravan encara del trabalh dels "
        "òmes e de las femnas del vilatge. Puèi tornàvem a l'ostal plan doçament, en parlant "
        "de quicòm mai, e ma maire aviá ja lo sopar fach sus la taula."
    ),
    "en": (
        "When we were small, my grandmother took us every Sunday down to the old mill. "
        "There was nobody there, but she said that the stones still remembered the work of the "
        "men and women of the village. Afterwards we went home very slowly, talking about "
        "anything at all, and my mother would already have the supper ready on the table."
    ),
    "sco": (
        "Whan we war wee, ma grannie teuk us ilka Sawbath doun tae the auld mill. "
        "Thare wis naebody thare, but she said that the stanes aye mindit the wark o the "
        "men an weemen o the clachan. Efterhaund we gaed hame gey slaw, bletherin aboot "
        "onything ava, an ma mither wad awready hae the supper redd on the table."
    ),
}


def make_invented_text(language_index, text_seed, paragraph_count=1):
    """Return paragraphs of 60 words, from a Zipf-distributed vocabulary of language 0 or 1."""
    generator = random.Random(language_index)
    onsets = [["k", "t", "m", "w", "ts", "x"], ["p", "n", "h", "ng", "q", "zh"]][language_index]
    syllables = [onset + vowel for onset in onsets for vowel in ("a", "i", "u", "aa", "oy")]
    vocabulary = ["".join(generator.choices(syllables, k=1 + index % 4)) for index in range(2000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    generator.seed(text_seed)
    paragraphs = (generator.choices(vocabulary, weights, k=60) for _ in range(paragraph_count))
    return "\n\n".join(" ".join(words).capitalize() + "." for words in paragraphs)
