"""Model-written sentences among made-up filler."""

FILLER = {
    "en": ["I use it on weekdays.", "We have had it since March.", "It is a lovely app."],
    "de": ["Ich nutze sie seit März.", "Wir haben sie auf dem Handy.", "Eine tolle App."],
    "es": ["La uso desde marzo.", "La tenemos en el móvil.", "Es una aplicación genial."],
    "fr": ["Je l'utilise depuis mars.", "Nous l'avons sur le téléphone.", "Une super application."],
    "id": ["Saya pakai sejak Maret.", "Kami memasangnya di ponsel.", "Aplikasi yang bagus."],
    "it": ["La uso da marzo.", "Ce l'abbiamo sul telefono.", "Una bellissima applicazione."],
    "nl": ["Ik gebruik hem sinds maart.", "We hebben hem op de telefoon.", "Een geweldige app."],
    "pt": ["Eu uso desde março.", "Nós temos no celular.", "É um ótimo aplicativo."],
    "ru": ["Я пользуюсь им с марта.", "Оно стоит у нас на телефоне.", "Отличное приложение."],
    "tr": ["Marttan beri kullanıyorum.", "Telefonumuzda yüklü duruyor.", "Harika bir uygulama."],
    "zh": ["我从三月开始用。", "我们周末会用。", "这个软件很棒。"],
}
FINNISH = "Asiakaspalvelu on hirveän slow eikä kukaan vastaa puhelimeen, numero {}."


def texts_of(counts, language="en"):
    """Each sentence in as many reviews as its count, and as many reviews again with none."""
    said = [sentence for sentence, count in counts.items() for _ in range(count)]
    filler = FILLER[language]
    # The numbers keep the texts apart. A 0 would be read as "no" before the next line.
    return [
        f"{filler[row % 3]} {row + 1}\n{text}" for row, text in enumerate(said + [""] * len(said))
    ]
