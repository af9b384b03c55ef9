languages:
- id: pl
  name: Polski
  words:
  - word: velocity
    translation: prędkość (ma kierunek)
  - word: acceleration
    translation: przyspieszenie
  - word: deceleration
    translation: opóźnienie (zwalnianie)
  - word: gradient
    translation: nachylenie prostej
  - word: uniform acceleration
    translation: stałe przyspieszenie
  - word: braking distance
    translation: droga hamowania
  - word: initial velocity
    translation: prędkość początkowa
  - word: final velocity
    translation: prędkość końcowa
  - word: line of best fit
    translation: linia najlepszego dopasowania
  - word: constant velocity
    translation: stała prędkość
  - word: average speed
    translation: szybkość średnia (droga przez czas)
  - word: speed
    translation: szybkość (wartość prędkości)
  - word: at rest
    translation: w spoczynku
  - word: distance
    translation: droga (przebyta odległość)
  - word: area
    translation: pole (pod wykresem)
  - word: graph
    translation: wykres
  - word: axis
    translation: oś
  - word: plot
    translation: nanieść punkty na wykres
  - word: calculate
    translation: obliczyć
  - word: compare
    translation: porównać
  - word: explain
    translation: wyjaśnić
  - word: unit
    translation: jednostka
  - word: working
    translation: zapis obliczeń
  - word: squared
    translation: do kwadratu
  - word: square root
    translation: pierwiastek kwadratowy
  - word: brake
    translation: hamować
  - word: trolley
    translation: wózek laboratoryjny
  - word: ramp
    translation: równia pochyła
  - word: stopwatch
    translation: stoper
  - word: platform
    translation: peron
- id: ar
  name: العربية
  words:
  - word: velocity
    translation: السرعة المتجهة
  - word: acceleration
    translation: التسارع
  - word: deceleration
    translation: التباطؤ
  - word: gradient
    translation: الميل
  - word: uniform acceleration
    translation: تسارع منتظم (ثابت)
  - word: braking distance
    translation: مسافة الكبح (الفرملة)
  - word: initial velocity
    translation: السرعة المتجهة الابتدائية
  - word: final velocity
    translation: السرعة المتجهة النهائية
  - word: line of best fit
    translation: خط أفضل مطابقة
  - word: constant velocity
    translation: سرعة متجهة ثابتة
  - word: average speed
    translation: السرعة المتوسطة
  - word: speed
    translation: السرعة القياسية (دون اتجاه)
  - word: at rest
    translation: في حالة سكون
  - word: distance
    translation: المسافة
  - word: area
    translation: المساحة
  - word: graph
    translation: رسم بياني
  - word: axis
    translation: محور
  - word: plot
    translation: يعيّن النقاط على الرسم البياني
  - word: calculate
    translation: يحسب
  - word: compare
    translation: يقارن
  - word: explain
    translation: يفسّر
  - word: unit
    translation: وحدة القياس
  - word: working
    translation: خطوات الحل
  - word: squared
    translation: تربيع
  - word: square root
    translation: الجذر التربيعي
  - word: brake
    translation: يكبح (يفرمل)
  - word: trolley
    translation: عربة المختبر
  - word: ramp
    translation: مستوى مائل
  - word: stopwatch
    translation: ساعة إيقاف
  - word: platform
    translation: رصيف المحطة
