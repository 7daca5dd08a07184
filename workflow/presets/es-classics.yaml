# Preset es-classics: eleven Spanish works from the decades around 1900.
sources:
  wikipedia: null
  books:
    paths: []
    download:
      books:
        - 16961  # Benito Pérez Galdós, Trafalgar
        - 17340  # Benito Pérez Galdós, Marianela
        - 17013  # Benito Pérez Galdós, Fortunata y Jacinta
        - 21831  # Benito Pérez Galdós, Misericordia
        - 49836  # Miguel de Unamuno, Niebla
        - 44358  # Miguel de Unamuno, La tía Tula
        - 43432  # Pío Baroja, La busca
        - 60464  # Pío Baroja, El árbol de la ciencia
        - 39209  # Juan Ramón Jiménez, Platero y yo
        - 17073  # Leopoldo Alas (Clarín), La Regenta
        - 41106  # José Echegaray and others, La voz de la conseja
  notes: null
  web: null
tokenizers:
  main:
    vocab_size: 50000
