from citeproof.rules.quotes.match import Quote, Source


def find(source, quote):
    return Source(source).find(Quote(quote))


def test_an_ellipsis_into_the_middle_of_another_sentence_is_a_splice():
    source = "The drug had little effect on pain. Surgery reduced mortality by 40%."
    assert find(source, "The drug ... reduced mortality by 40%").is_spliced
    assert not find(source, "The drug had little effect ... Surgery reduced mortality").is_spliced


def test_a_korean_quote_may_start_and_end_between_syllables():
    source = "차가 수면에 주는 영향과 불면증 치료 효과를 열두 곳의 병원에서 조사하였다."
    assert not find(source, "면에 주는 영향과 불면증 치료 효과를 열").follows_negation
    assert find(source, "면증 치료 효과를 열두 곳의 병원").follows_negation
