"""Paragraphs and page furniture for the tests of the web filters."""

PARAGRAPHS = [
    "El ayuntamiento abrió ayer la nueva biblioteca del barrio, después de tres años de obras. "
    "El edificio ocupa el solar del antiguo mercado y conserva su fachada de ladrillo.",
    "Los vecinos llevaban mucho tiempo pidiendo una sala de estudio que no cerrara por la tarde. "
    "Ahora podrán usarla todos los días, incluso durante las vacaciones de verano.",
    "La directora explicó que el fondo crecerá poco a poco con donaciones. También habrá talleres "
    "para niños, un club de lectura y charlas sobre la historia de la ciudad.",
    "Quedan por terminar el jardín y el aparcamiento de bicicletas, que dependen de otro contrato. "
    "Si no hay más retrasos, ambos estarán listos antes de que llegue la primavera.",
]
ARTICLE = "\n".join(PARAGRAPHS)
MENU_ITEMS = [
    *("Inicio", "Quiénes somos", "Productos", "Servicios", "Blog", "Preguntas frecuentes"),
    *("Contacto", "Aviso legal", "Política de privacidad", "Mapa del sitio", "Iniciar sesión"),
    *("Mi cuenta", "Carrito", "Ofertas", "Novedades", "Trabaja con nosotros"),
]
COOKIE_NOTICE = (
    "Este sitio utiliza cookies propias y de terceros para medir las visitas y recordar sus "
    "preferencias. Si continúa navegando, entendemos que acepta su uso."
)
