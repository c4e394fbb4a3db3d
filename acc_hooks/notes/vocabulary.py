"""Words that say little about a topic. A small store cannot learn them from its own statistics."""

# Dropped from notes and prompts alike. Written without accents, as text is when it is looked up.
FILLER = frozenset(
    # English
    """a about above actually after again against ago all almost already also although always am an and another any
    anybody anyone anything anyway are aren around as at away be because been before being below besides between both
    but by can cannot could couldn d did didn do does doesn doing don done down during each either else enough etc even
    ever every everyone everything few for from further get gets getting go goes going gone gonna got had hadn has
    hasn have haven having he hello her here hey hi him his hmm how however i if in instead into is isn it its itself
    just let lets like ll lot m many may maybe me might mine more most much must my myself neither never no nobody none
    nor not nothing now of off oh ok okay on once one only onto or other others our ours out over own per perhaps
    please pls pretty quite rather re really s same shall she should shouldn since so some somebody someone something
    sometimes soon still stuff such sure t than thank thanks that the their them then there these they thing things
    this those though through thus to too under unless until up upon us ve very via vs want wanna wants was wasn way we
    well went were weren what whatever when whenever where whether which while who whole whom whose why will with
    within without won would wouldn yeah yes yet you your yours """
    # Spanish, Portuguese, Italian
    """al algo algun alguna alla alle anche antes ao aos aqui asi até bien cada che chi com como con cosa cual cuando da
    dal das de degli dei del della delle depois desde despues di donde dos e el ela ele ella ello em en entao entre era
    es esa ese eso essa esse esta estan estao estas este esto estos estoy estou eu favor foi fue gli gracias grazie
    hace hacer hay haz hola il isso isto ja la las le les lo los ma mais mas meu mi minha muito muy na nada nao nas nel
    nella non nos nosso nuestro num numa o obrigado os ou otra otro outra outro para pela pelo perche pero piu pode
    poco por porque pra puede puedes qual quando que quero questa questo quiero sao se sem ser seu si sin so sobre solo
    son sono su sua sul sus tambem tambien te tem tengo tiene toda todas todos tu tudo um uma un una uno unos vale
    vamos voce y ya yo """
    # Turkish, German, French
    """acaba ama ancak artik bana bazi belki ben benim bile bir biraz biz boyle bu bunu bunun cok cunku daha degil
    diye en gibi hangi hem hep her hic icin ile ise kadar ki lutfen misin mu musun nasil ne neden nedir olan olarak
    oldu olsun once sadece sen sey simdi sonra su sunu tamam tesekkurler veya yani yok zaman
    aber alle alles als auch auf aus bei beim bis bitte damit danke dann dass dem den denn der des die diese diesem
    diesen dieser dieses doch durch ein eine einem einen einer eines er etwas fur habe haben hat hier ich im immer ist
    jetzt kann kannst kein keine mal mehr mein meine mich mir mit muss mussen nach nein nicht nichts nie noch nur ob
    oder ohne schon sehr sein sich sie sind soll sollen sollte uber und uns unser unsere vom von vor war warum weil
    welche wenn werden wie wieder wir wird wo wurde zu zum zur
    au aussi aux avec ce ces cette dans du elle est et etre ils je leur mais merci moi mon ne notre nous pas peut peux
    pour pourquoi qu quand quel quelle qui quoi sans ses sont sur tous tout tres une vous """
    # Russian
    """а без более будет бы был была были было быть в вам вас ведь весь во вот все всегда всех вы где да даваи даже
    для до его ее если есть еще же за зачем здесь и из или им их к как какая какие какои когда кто ли либо мне меня
    можешь можно мои мы на над надо нам нас наш наша наши не него нет ни но ну нужно о об один он она они оно опять от
    очень перед по под пожалуиста пока после потом потому почему при привет про просто раз с сам себе сеичас со
    спасибо так там тебе теперь то тогда тоже только тот тут ты у уже хочу чем через что чтобы эта эти это этого этои
    этом этот эту я """
    # Chinese, Japanese and Korean pairs
    """一下 一个 一些 不是 不要 为什 什么 今天 他们 但是 你好
    可以 可能 因为 如果 已经 帮我 应该 怎么 我们 我想 或者 所以 时候 是不 是否
    没有 然后 现在 看看 能不 不能 谢谢 还是 这个 这些 这样 这里 那个 就是 需要 知道 觉得 多少 哪里 哪个 今日 場合 自分
    그냥 그거 그럼 그리 리고 근데 너무 다시 뭐야 어떻 떻게
    오늘 우리 이거 이제 있는 있어 있다 없는 없어 없다 주세 세요 지금 하고 하는
    하면 한다 합니 니다 해서 해야 해줘 에서 으로 는데 인데 같아 고마 마워""".split()
)

# Counted for less: everyday words, and those that every programming task uses.
EVERYDAY = """
able accept access account across act action active actual add address affect agree ahead allow alone along amount
answer appear apply approach area argument arrive ask assume attempt available avoid back bad bar base basic become
begin behave behavior behaviour behind believe best better big bit black block blue board body book bottom box break
brief bring broke broken bug build built bullet busy button call came care carry case catch cause certain chance change
character check choice choose class clean clear clearly click close code collapse color colour column come comma
command comment common compare complete consider constant contain content context continue convert copy correct count
couple course cover create current cut data date day deal decide decision deep default define definition delete depend
describe description design detail diagram difference different difficult direct directory display doc docs document
draw drive drop due early easy edit effect empty enable end ensure enter entire entry enum error exact example except
exist expect explain extra fact fail failure fair fall false far fast feature feel felt field figure file fill final
find fine finish first fit five fix folder follow form format forward found four free fresh friend friendly front full
function future gave general generate give given good great green group grow guess half hand handle happen happy hard
head header hear help helper high hit hold home hope hour huge human idea identical implement import important improve
include info information input inside interest issue item job join keep kept key kind knew know known language large
last late later latest lead learn least leave left less letter level library life light likely line link list little
live load local log logic long look loop lose lost low lunch made main make manage mark match matter mean meant meet
meeting mention message method middle mind minor minute miss mode module moment month morning move multiple name near
necessary need new next nice night normal note notice number object obvious offer often old open option order original
output outside page paragraph parameter part pass past path people person pick piece place plain plan play point
possible post prefer prepare present press previous print probably problem process produce program project proper
provide put question quick random reach read readme ready real reason receive recent red reduce refactor refer related
relevant remain remember remove rename repeat replace repo report request require rest result return rewrite right room
rule run safe said save saw say screen script search second section see seem seen select send sense sent sentence
separate set setting setup several shape share short show shown side sign similar simple simplify single size slow small
sort sound source space speak special specific speed spell spend spent split stand standard start state statement
status stay step stop story straight string strong structure style success suggest summarize summary support suppose
switch syntax system table take taken talk task team tell term test text think third thought three throw tidy time tiny
title today together told tomorrow took tool top total touch train tried true try turn twice two type typo understand
undo unexpected update use used useful user usual value variable various version view wait walk warn warning watch week
weekend weird white wide wish wonder word work world worry worth write written wrong wrote year yesterday
flat launch plus prompt record render site
anade anadir agrega archivo arregla cambia cambiar codigo comentario crea crear datos ejemplo escribe explica falla
forma funcion linea lista mejor mensaje mismo necesito nombre nueva nuevo pagina poner pon problema proyecto prueba
quita siempre texto tiempo usa usar ver vez adiciona adicionar arquivo cria criar dados escreve exemplo erro faz fazer
funcao linha mensagem mesmo muda mudar nome nova novo preciso projeto sempre tempo teste troca aggiungi errore fare
degistir dosya ekle fonksiyon gerek hata icinde kod kullan lazim mesaj olmasi ornek proje satir yap yaz yeni
andere andern beispiel datei daten erklare fehler fuge funktion gibt hinzu kommentar kurz mach machen neu neue neuen
projekt schreib seite zeig zeile ajoute ajouter ecris erreur exemple faire fichier fonction ligne nom nouveau projet
время вопрос данные добавь добавить исправь код комментарии название напиши новыи объясни ошибка переименуи переменная
покажи пользователь поправь пример проблема проект работает сделаи сделать список страница строка текст тест фаил
функция
代码 使用 修改 函数 变量 名字 增加 改成 文件 方法 时间 注释
测试 添加 用户 直接 解释 问题 错误 页面 项目 区别 必须 数据 显示
変更 追加 修正 関数 変数 説明 確認 問題 必要 表示
名前 作成 理由 適用 ファイル コード テスト エラー コメント ユーザー ページ
파일 코드 함수 변수 추가 수정 변경 설명 확인 문제 사용 이름
필요 이유 적용 바꿔 만들 주석 에러 오류 테스트 사용자 페이지 화면
"""
