"""Common given names that show a person's sex, so that Mrs Wells is not taken for John Wells.

A name that is common for both, in any country, is in neither list: Andrea, Jean, Kim, Robin, Sam.
"""

from astral_allennlp.text.sentences.function_words import word_set

MALE = word_set(
    """
    aaron abdul abdullah adam adrian ahmad ahmed alain alan albert alberto alejandro alessandro
    alexander alexei alfred amit anders andre andreas andrei andrew andy anthony antonio arjun
    arthur barry ben benjamin bernard bill bob boris brian bruce bruno carl carlo carlos charles
    christian christopher colin craig dan daniel dave david dennis derek diego dmitri donald douglas
    edward eduardo emmanuel eric erik felipe fernando francesco francisco francois frank fred
    frederick gabriel gary geoffrey george gerald gerhard giovanni giuseppe gordon graham greg
    gregory hans harold harry hassan helmut henri henrik henry hiroshi howard hugh hugo hussein ian
    ibrahim igor ivan jack jacob jacques james jason javier jeff jeffrey jeremy jim joao joe johan
    john jonathan jorge jose joseph joshua juan justin karl keith ken kenneth kevin khalid klaus
    larry lars lawrence leonard liam louis lucas luis luke manuel marc marco marcus mario mark
    martin matthew michael miguel mike mikhail mohamed mohammad mohammed muhammad mustafa nathan
    neil nicholas nicolas nigel noah oliver omar oscar pablo paolo patrick paul paulo pedro peter
    philip philippe pierre piotr rafael rahul raj rajesh ralph raymond ricardo richard robert
    roberto roger ronald roy russell ryan samuel sanjay scott sean sergei sergio simon stefan
    stephen steve steven stuart thomas tim timothy tom tomas tony victor vincent vladimir walter
    wayne william wolfgang yusuf
    """
)
FEMALE = word_set(
    """
    abigail agnes aisha alexandra alice alicia alison amanda amelia amina amy ana angela anita ann
    anna anne barbara beatriz betty brenda camila carla carmen carol carolina caroline catherine
    charlotte chiara chloe christina christine claire clara claudia cristina cynthia daniela deborah
    diana diane donna dorothy elena elisabeth elizabeth ellen emily emma eva fatima fiona francesca
    gabriela giulia gloria grace hannah heather helen helena hillary ines ingrid irene irina isabel
    isabella isabelle jacqueline jane janet jennifer jessica jill joanna josephine joyce judith
    julia julie karen karin kate katherine kathleen laura lauren leila linda lisa louise lucia lucy
    margaret maria marie marina marta martha mary maryam megan melissa michelle monica nadia nancy
    naomi natalia natalie natasha nicole nina olga olivia pamela patricia paula petra priya rachel
    rebecca rita rosa rose ruth sally samantha sandra sara sarah sharon silvia sofia sonia sophia
    sophie stephanie susan svetlana sylvia tatiana teresa theresa ursula valentina vanessa victoria
    virginia wendy yuko zainab zoe
    """
)
